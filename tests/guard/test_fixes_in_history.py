"""An undone fix is noticed wherever its lesson is kept, and however the change arrives."""

import json
import re

import pytest

from gitkb.guard.checking import guard

BUGGY = "def forward(request, url):\n    headers = dict(request.headers)\n    return headers\n"
CHECK = "    if not same_origin(url, request.url):\n        headers.pop('X-Api-Key', None)\n"
FIXED = BUGGY.replace("    return", CHECK + "    return")
LEAK = "The key leaked to another host"
UNDONE = [("undoes-fix", "client.py", 3)]


@pytest.fixture
def fixed(repo):
    repo.commit("feat: forward", files={"client.py": BUGGY})
    repo.learn(LEAK, tag="INCIDENT", files={"client.py": FIXED})
    return repo


def commit(repo, *flags, env=None):
    repo.git("add", "-A")
    return repo.run("git", "commit", "--allow-empty", *(flags or ["-m", "tidy"]), env=env).stderr


def starts_python(repo, path):
    repo.write(path, f"{repo.read(path) if (repo.path / path).exists() else ''}more()\n")
    return "import time" in commit(repo, env={"PYTHONPROFILEIMPORTTIME": "1"})


def test_the_hook_warns_and_context_says_that_the_mistake_is_back(fixed):
    lesson_commit = fixed.head()
    (before,) = fixed.json("context", "client.py")["hits"]
    fixed.write("client.py", BUGGY)
    said = commit(fixed)
    assert all(part in said for part in ("client.py:3: warning", LEAK, "Dev", lesson_commit[:7]))
    (hit,) = fixed.json("context", "client.py")["hits"]
    assert hit["doubts"] == ["undone"] and before["doubts"] == []
    assert [each.check for each in guard(fixed.project(), everything=True)] == ["undoes-fix"]
    fixed.gitkb("guard", "HEAD")
    fixed.gitkb("guard", "HEAD", "--strict", status=1)


def test_python_starts_only_for_a_file_with_a_fix_also_after_a_flush_and_a_rename(fixed):
    fixed.gitkb("flush")
    assert not starts_python(fixed, "other.py") and starts_python(fixed, "client.py")
    fixed.git("mv", "client.py", 'größe "1".py')
    commit(fixed, "-m", "rename", "--no-verify")
    assert starts_python(fixed, "other.py") and not starts_python(fixed, "other.py")
    fixed.write('größe "1".py', BUGGY)
    assert LEAK in commit(fixed)


def test_a_file_that_another_hook_stages_later_is_checked(fixed):
    fixed.write(".git/hooks.gitkb/prepare-commit-msg", "#!/bin/sh\ngit add client.py\n").chmod(0o755)
    fixed.git("add", fixed.write("other.py", "more()\n"))
    fixed.write("client.py", BUGGY)
    assert LEAK in fixed.run("git", "commit", "-m", "tidy").stderr


def test_a_lesson_that_arrived_without_a_hook_is_guarded(fixed):
    tip = fixed.head()
    fixed.git("switch", "-qc", "old", "HEAD~")
    fixed.commit("feat: other")
    fixed.git("reset", "-q", "--hard", tip)
    fixed.write("client.py", BUGGY)
    assert LEAK in commit(fixed)


def test_a_page_of_the_first_release_falls_back_on_its_commit(fixed, check):
    fixed.gitkb("flush")
    (page,) = fixed.pages()
    page.write_text(re.sub(r"    fix:\n(?:      .*\n)+", "", page.read_text()))
    fixed.commit_all("Drop the record")
    assert "fix:\n" not in page.read_text() and check({"client.py": BUGGY}) == UNDONE


def test_a_page_alone_is_enough_and_follows_the_code_to_another_file(fixed, check):
    fixed.gitkb("flush")
    fixed.commit("split", files={"client.py": "import http\n", "http.py": FIXED})
    assert check({"http.py": BUGGY}, fixed.clone("shallow", "--depth=1")) == [("undoes-fix", "http.py", 3)]


def test_a_copy_of_the_code_is_not_the_fix(fixed, check):
    fixed.commit("copy", files={"copy.py": FIXED})
    assert check({"copy.py": BUGGY}) == []


def test_a_merge_that_loses_the_other_sides_fix(fixed):
    fixed.git("switch", "-qc", "topic", "HEAD~")
    fixed.commit("feat: other")
    fixed.git("merge", "-q", "--no-commit", "-s", "ours", "main")
    assert LEAK in commit(fixed)
    assert [each.check for each in guard(fixed.project(), "HEAD~..HEAD")] == ["undoes-fix"]


def test_merging_a_branch_that_undid_the_fix_warns(fixed):
    fixed.git("switch", "-qc", "topic")
    fixed.commit("tidy", "--no-verify", files={"client.py": BUGGY})
    fixed.git("switch", "-q", "main")
    assert LEAK in fixed.run("git", "merge", "--no-ff", "topic").stderr


def test_merging_a_branch_that_is_older_than_the_fix_is_quiet(fixed):
    fixed.git("switch", "-qc", "topic", "HEAD~")
    fixed.commit("feat: other")
    assert guard(fixed.project(), "main..topic") == []
    assert LEAK not in fixed.run("git", "merge", "main").stderr


def test_a_revert_is_not_nagged_at_commit_or_in_a_range(fixed):
    fixed.git("revert", "-n", "HEAD")
    assert LEAK not in commit(fixed, "--no-edit")
    assert guard(fixed.project(), "HEAD~..HEAD") == []


def test_nor_is_the_revert_of_a_squash_that_only_a_page_remembers(fixed):
    fixed.gitkb("flush")
    fixed.git("reset", "-q", "--soft", "HEAD~2")
    fixed.git("reset", "-q", "knowledge")
    fixed.git("commit", "-qm", "Harden (#4)")
    fixed.commit_all("Add the page")
    fixed.git("revert", "--no-edit", "HEAD~")
    assert guard(fixed.project(), "HEAD~..HEAD") == []


def test_bringing_back_what_a_mined_revert_removed(repo, check):
    repo.commit("feat: forward", files={"client.py": BUGGY})
    wrong = repo.commit("Drop the key", files={"client.py": FIXED})
    message = f'Revert "Drop the key"\n\nThis reverts commit {wrong}.\n\nIt broke every login that is redirected.'
    repo.commit(message, files={"client.py": BUGGY})
    repo.gitkb("mine", "--yes")
    repo.write("client.py", FIXED)
    assert "undoes the fix" in commit(repo)


def test_amending_the_lessons_own_commit_is_no_undo(fixed):
    fixed.write("client.py", BUGGY)
    assert "undoes" not in commit(fixed, "--amend", "--no-edit")


def test_an_allow_comment_or_a_discard_lifts_it(fixed, check):
    (lesson,) = fixed.lessons()
    assert check({"client.py": FIXED.replace(CHECK, f"    # gitkb: allow {lesson['id']}\n")}) == []
    fixed.gitkb("discard", lesson["id"])
    assert check({"client.py": BUGGY}) == []


@pytest.mark.parametrize("is_made", [False, True])
def test_an_agent_hears_of_it_each_time(fixed, is_made):
    edit = {"file_path": str(fixed.path / "client.py"), "old_string": CHECK, "new_string": ""}
    event = {"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": edit, "session_id": "s"}
    fixed.configure("[agent]\nwait_seconds = 8")
    flags = []
    if is_made:
        fixed.write("client.py", BUGGY)
        event |= {"hook_event_name": "AfterTool", "tool_name": "replace"}
        flags = ["--for", "gemini"]
    for _ in range(2):
        said = fixed.gitkb("agent", "hook", *flags, stdin=json.dumps(event)).output
        assert "undoes the fix" in said and LEAK in said


def test_every_page_guards_its_fix_after_a_squash(fixed, check):
    buggy = "def load(url):\n    answer = session.get(url)\n    return answer\n"
    fixed.commit("feat: load", files={"loader.py": buggy})
    fixed.learn("Give every request a timeout", files={"loader.py": buggy.replace("get(url", "get(url, timeout=5")})
    fixed.gitkb("flush")
    fixed.git("checkout", "-q", "--orphan", "squashed")
    fixed.commit_all("Squash")
    assert check({"client.py": BUGGY, "loader.py": buggy}) == [*UNDONE, ("undoes-fix", "loader.py", 2)]
