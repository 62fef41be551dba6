from threading import Event

import pytest

from gitkb.store.background import Background


def test_a_task_that_runs_late_still_gives_its_result():
    go_on = Event()
    running = Background(go_on.wait)
    assert not running.ends_within(0)
    go_on.set()
    assert running.result() is True


def test_its_error_goes_to_whoever_waits():
    running = Background(lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        running.result()
