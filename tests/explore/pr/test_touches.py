import pytest

LINES = [f"unit{n} = {n}\n" for n in range(1, 41)]


@pytest.fixture
def push(me, author):
    def push(lines, message="Change the units", path="units.py"):
        author.commit(message, files={path: "".join(lines)})
        return me("sync")

    push(LINES)
    return push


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


def test_the_lesson_of_a_resolved_ticket_guards_the_commit_that_fixed_it(me, author, push):
    faulty = [*LINES, "seconds_in_an_hour = minutes_in_an_hour * 6\n"]
    push(faulty)
    detail = "An hour is short.\n\n```python\nif hour:\n    Knowledge: [PATTERN] no\n```\n\n[PATTERN] nor this"
    number = me.file("An hour is too short", "P0", "--location", "units.py:41", "--detail", detail)
    push([*LINES, "seconds_in_an_hour = minutes_in_an_hour * seconds_in_a_minute\n"], "Correct the hour")
    fix = author.head()
    push(["b = 3\n"], path="b.py")
    me("ticket", "move", number, "resolved")
    me("close")
    me("sync", "--reset")
    (path,) = me.repo.json("flush", "--from", "gitkb/lessons")["pages"]
    page = me.repo.read(path)
    assert fix in page and "severity: high" in page and "```python\nif hour:\n    Knowledge" in page
    me.repo.write("units.py", "".join(faulty))
    me.repo.git("add", "units.py")
    assert "An hour is too short" in me.repo.gitkb("guard").stdout


def test_an_open_ticket_is_offered_as_a_lesson_and_keeps_its_files(me):
    number, minor = me.file("Wrong constant", "P1", "--location", "a.py:1"), me.file("A typo", "P3")
    assert me("close")["offered"] == [number]
    assert "only a P0 or P1" in me.refused("close", "--learn", minor)
    closed = me("close", "--learn")
    assert (closed["incidents"], closed["offered"]) == ([number], [])
    (path,) = me.repo.json("flush", "--from", "gitkb/lessons")["pages"]
    assert "### Where\n\n- `a.py`" in me.repo.read(path) and "still open" in me.repo.read(path)


def test_a_fetch_over_ssh_has_limits(me, tmp_path):
    ssh = tmp_path / "ssh"
    ssh.write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/arguments\nexec cat 3>&1 > /dev/null\n')
    ssh.chmod(0o755)
    me.repo.git("config", "core.sshCommand", f"{ssh} -i own")
    me.repo.git("remote", "set-url", "origin", "ssh://forge.invalid/app")
    me.configure("fetch_minutes = 0.02")
    assert "did not finish within" in me.refused("sync")
    assert "-i own -o ConnectTimeout" in (tmp_path / "arguments").read_text()
