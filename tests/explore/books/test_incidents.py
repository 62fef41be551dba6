import pytest
from explore.pushes import LINES

FAULT = "seconds_in_an_hour = minutes_in_an_hour * 6\n"
FIX = "seconds_in_an_hour = minutes_in_an_hour * seconds_in_a_minute\n"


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


def guard_says(me, lines):
    """Flushes the lessons on the PR's head, and then stages these lines."""
    me.repo.git("pull", "-q", "--no-rebase", "--no-edit", "-X", "theirs", "origin", "feature")
    me.repo.json("flush", "--from", "gitkb/lessons")
    me.repo.write("units.py", "".join(lines))
    me.repo.git("add", "units.py")
    return me.repo.gitkb("guard").stdout


@pytest.mark.parametrize("message", ["Change the units", "Add units\n\nFixes #0001"])
def test_a_fix_that_was_folded_into_the_faulty_commit_is_guarded_alone(me, author, message):
    author.git("reset", "-q", "--hard", "main")
    author.commit("Change the units", files={"units.py": "".join([*LINES, FAULT])})
    me("sync")
    number = me.file("An hour is too short", "P0", "--location", "units.py:41")
    other = "a_line_that_has_nothing_to_do_with_it = something_else_entirely(1, 2, 3)\n"
    author.write("units.py", "".join([other, *LINES, FIX]))
    author.git("commit", "-qa", "--amend", "-m", message)
    me("sync")
    me("ticket", "move", number, "resolved")
    me("close")
    assert "An hour is too short" in guard_says(me, [other, *LINES, FAULT])
    assert "An hour is too short" not in guard_says(me, [*LINES, FIX])


def test_a_lesson_cites_its_fix_as_it_was_rebased(me, author, push):
    number = me.file("Wrong", "P1", "--location", "units.py:40")
    push([*LINES[:39], FIX], "Correct the hour")
    author.git("switch", "-q", "main")
    author.commit("Move on", files={"other.py": "x = 1\n"})
    author.git("rebase", "-q", "main", "feature")
    me("sync")
    me("ticket", "move", number, "resolved")
    me("close")
    assert f"Lesson-Commit: {author.head()}" in me.repo.git("log", "gitkb/lessons")


@pytest.mark.parametrize("state", ["active", "resolved"])
def test_a_fix_that_comes_after_the_page_is_guarded_too(me, push, state):
    push([*LINES, FAULT])
    number = me.file("An hour is too short", "P0", "--location", "units.py:41")
    me("ticket", "move", number, state)
    me("close", "--learn")
    me.repo.json("flush", "--from", "gitkb/lessons")
    push([*LINES, FIX], "Correct the hour")
    if state == "active":
        me("ticket", "move", number, "resolved")
    assert "gitkb fold" in me.said and me("close")["incidents"] == []
    assert "An hour is too short" in guard_says(me, [*LINES, FAULT])


def test_a_lesson_keeps_lists_tables_and_indented_code_beside_a_hash(me, author):
    kept = ["1. Import it\n2. Call it", "| in | out |\n|---|---|\n| 1h | 360 |"]
    detail = [f"Seen at {author.head()}.", *kept, "* one\n* [PATTERN] no", "    try:\n        hour()"]
    detail.append("```\nid 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08\nKeyError: 'h'\n```")
    me.file("An hour is too short", "P1", "--detail", "\n\n".join(detail))
    me("close", "--learn")
    (path,) = me.repo.json("flush", "--from", "gitkb/lessons")["pages"]
    page = me.repo.read(path)
    assert [text for text in [*kept, "- one", "try:\n    hour()\n```", "KeyError"] if text not in page] == []


def test_a_lesson_keeps_the_code_blocks_of_the_evidence_and_of_a_merged_ticket(me):
    number = me.file("An hour is too short", "P1", "--detail", "```py\nfirst()\n```")
    me("ticket", "edit", number, "--evidence", "Severity: low\nsecond()")
    me("ticket", "merge", me.file("The multiplier is off", "P1", "--detail", "```\nthird()\n```"), number)
    me("close", "--learn")
    (path,) = me.repo.json("flush", "--from", "gitkb/lessons")["pages"]
    page = me.repo.read(path)
    assert [page.count(text) for text in ("first()", "second()", "third()", "severity: high")] == [1, 1, 1, 1]


def test_a_ticket_that_is_fixed_before_the_flush_is_one_occurrence(me, push):
    number = me.file("An hour is too short", "P0", "--location", "units.py:40")
    me("close", "--learn")
    push([*LINES[:39], FIX], "Correct the hour")
    me("ticket", "move", number, "resolved")
    (path,) = me.repo.json("flush", "--from", "gitkb/lessons")["pages"]
    page = me.repo.read(path)
    assert "Correct the hour" in page and "still open" not in page
