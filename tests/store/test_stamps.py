from types import SimpleNamespace

import pytest

from gitkb.store.stamps import stamp_of

SECOND = 10**9
NOW = 1_700_000_000 * SECOND + SECOND // 2
LONG_AGO = NOW - 1000 * SECOND


def status(modified, changed=LONG_AGO, size=10):
    return SimpleNamespace(st_mtime_ns=modified, st_ctime_ns=changed, st_size=size)


def test_an_edit_is_seen_where_ctime_is_the_time_of_creation():
    assert stamp_of(status(LONG_AGO), NOW) != stamp_of(status(LONG_AGO + 1), NOW)


def test_an_edit_that_puts_mtime_back_is_seen_where_ctime_is_the_time_of_change():
    assert stamp_of(status(LONG_AGO), NOW) != stamp_of(status(LONG_AGO, changed=LONG_AGO + 1), NOW)


@pytest.mark.parametrize("modified", [NOW - 1000, NOW - SECOND // 2 - SECOND], ids=["fine clock", "whole seconds"])
def test_a_file_from_the_current_tick_is_read_again(modified):
    assert stamp_of(status(modified), NOW) != stamp_of(status(modified), NOW + 1)


@pytest.mark.parametrize("modified", [LONG_AGO, NOW - SECOND, NOW + 1000 * SECOND, -SECOND])
def test_any_other_file_keeps_its_stamp(modified):
    assert stamp_of(status(modified), NOW) == stamp_of(status(modified), NOW + 1)
