from itertools import count

import pytest
from explore.pushes import LINES

from gitkb.errors import GitkbError
from gitkb.explore.workspace.exploration import Exploration


def test_locations_follow_their_lines_through_edits_and_a_rename(me, author, push):
    number = me.file("Wrong", "P1", "--location", "./units.py:30-31 (the hour)", "--location", "units.py:3")
    author.git("mv", "units.py", "time.py")
    synced = push(["# one\n", "# two\n", *LINES[:14], *LINES[15:]], path="time.py")
    assert (synced["touched"], synced["relocated"]) == ([], [number])
    assert me.tickets()[number]["locations"] == ["time.py:31-32 (the hour)", "time.py:5"]
    assert me("comment")["tickets"] == [number]


def test_a_touched_ticket_is_held_until_it_is_checked(me, push):
    changed, guarded, spared = (me.file(f"Fault {n}", "P1", "--location", f"units.py:{n}") for n in (10, 20, 11))
    assert push([*LINES[:9], "unit10 = 0\n", *LINES[10:19], "check()\n", *LINES[19:]])["touched"] == [changed, guarded]
    again = me("sync")
    assert (again["touched"], again["unchecked"]) == ([], [changed, guarded])
    me("ticket", "move", guarded, "active")
    assert me("comment", "--anyway")["tickets"] == [guarded, spared]


def test_a_ticket_from_a_sandbox_that_is_behind_is_brought_up_to_date(me, push):
    me.apply("true")
    push(["import os\n", *LINES])
    me("ticket", "new", "Wrong", "--severity", "P1", "--location", "units.py:7", cwd=".local/pr-7/tmp/iter0-cat1")
    assert me("comment")["decision"] == "hold"
    me("sync")
    assert "units.py:8" in me("comment")["body"]


def test_a_fetch_over_ssh_has_limits(me, tmp_path):
    ssh = tmp_path / "ssh"
    ssh.write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/arguments\nexec cat 3>&1 > /dev/null\n')
    ssh.chmod(0o755)
    me.repo.git("config", "core.sshCommand", f"{ssh} -i own")
    me.repo.git("remote", "set-url", "origin", "ssh://forge.invalid/app")
    me.configure("fetch_minutes = 0.02")
    assert "did not finish within" in me.refused("sync")
    assert "-i own -o ConnectTimeout" in (tmp_path / "arguments").read_text()


def test_every_line_of_a_list_is_followed(me, push):
    number = me.file("Wrong", "P1", "--location", "units.py:5, 20-21 (both)", "--location", "units.py:7, 3 times")
    assert push(["# one\n", *LINES[:20], "unit21 = 0\n", *LINES[21:]])["touched"] == [number]
    assert me.tickets()[number]["locations"] == ["units.py:6,21-22 (both)", "units.py:8, 3 times"]


def test_a_short_or_a_full_path_is_completed(me, push):
    push(LINES, path="src/time/hours.py")
    for given in ("hours.py:3", "time\\hours.py:3", f"{me.repo.path}/src/time/hours.py:3"):
        number = me.file("Wrong", "P1", "--location", given)
        assert me.tickets()[number]["locations"] == ["src/time/hours.py:3"]
    me.file("Wrong", "P1", "--location", "minutes.py:3")
    assert "no file 'minutes.py'" in me.said


def test_a_change_to_a_binary_file_or_a_missing_one_touches_its_ticket(me, push):
    push(["\0one"], path="logo.png")
    logo, changelog = (me.file(f"No good {path}", "P1", "--location", path) for path in ("logo.png", "NEWS"))
    assert push(["\0two"], path="logo.png")["touched"] == [logo]
    assert push(["First release\n"], path="NEWS")["touched"] == [changelog]


@pytest.mark.parametrize("saves", range(3))
def test_a_sync_that_is_cut_short_moves_no_location_twice(me, author, push, monkeypatch, saves):
    number = me.file("Wrong", "P1", "--location", "units.py:7")
    author.commit("Add a header", files={"units.py": "".join(["# one\n", *LINES])})
    write_state, attempts = Exploration.write_state, count()

    def write_or_fail(exploration, state):
        if next(attempts) == saves:
            raise GitkbError("the disk is full")
        write_state(exploration, state)

    with monkeypatch.context() as patched:
        patched.setattr(Exploration, "write_state", write_or_fail)
        me.refused("sync")
    me("sync")
    assert me.tickets()[number]["locations"] == ["units.py:8"]
