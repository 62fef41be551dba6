"""The guards that lessons declare."""

import pytest

from gitkb.guard.checking import guard

LESSON = "Certificate checks were off"


def declare(repo, written, *, removing="get(url, verify=False)\n", status=0):
    repo.commit("feat: fetch", files={"fetch.py": removing})
    repo.write("fetch.py", "get(url)\n")
    message = f"fix: tls\n\nKnowledge: [INCIDENT] {LESSON}\nGuard: {written}\n"
    return repo.run("git", "commit", "-am", message, status=status).stderr


def page(repo, *guards):
    listed = "".join(f"  - '{each}'\n" for each in guards)
    text = f"---\ntype: pattern\ncategory: api\ntitle: {LESSON}\nguards:\n{listed}---\n\nNever verify=False.\n"
    repo.write("knowledge/pattern-api-tls.md", text)


@pytest.mark.parametrize("written", ["verify=False in *.py", r"/verify\s*=\s*F/ in *.py", "ast:get($$$, verify=False)"])
def test_each_kind_is_proved_and_refuses_the_mistake(repo, written):
    assert "is proved: it catches 1 line" in declare(repo, written)
    repo.write("jobs/sync.py", "import x\r\n\r\nget(feed, verify = False)\r\n")
    repo.write("notes.md", "get(feed, verify=False)\n")
    repo.git("add", "-A")
    said = repo.run("git", "commit", "-m", "sync", status=1).stderr
    assert "jobs/sync.py:3: error" in said and LESSON in said and "notes.md" not in said


def test_a_structural_pattern_finds_a_call_in_go_and_c(repo, check):
    page(repo, "ast:time.Sleep($X) in *.go", "ast:gets($A) in *.c")
    files = {
        "a.go": "package a\nfunc f() {\n\ttime.Sleep(1)\n}\n",
        "b.c": "void f() {\n  gets(line);\n  puts(line);\n}\n",
    }
    assert check(files) == [("guard", "a.go", 3), ("guard", "b.c", 2)]


def test_one_that_is_invalid_is_refused_and_one_that_catches_nothing_is_not_proved(repo):
    assert "missing )" in declare(repo, "/sleep(/", status=1)
    assert "does not work" in declare(repo, "ast:a = 1; b = 2", removing="x = 1\n", status=1)
    assert "is not proved" in declare(repo, "verfy=False")


def test_only_added_lines_count_and_a_comment_allows_one(repo, check):
    repo.commit("old", files={"old.py": "get(old, verify=False)\n"})
    page(repo, "verify=False")
    allowed = "get(own, verify=False)  # gitkb: allow pattern-api-tls\n"
    files = {"old.py": f"get(old, verify=False)\n{allowed}get(new, verify=\n    False)\n"}
    assert check(files) == [("guard", "old.py", 3)]
    assert [each.line for each in guard(repo.project(), everything=True)] == [1, 3]


def test_a_teams_document_may_quote_the_mistake(repo, check):
    page(repo, "verify=False")
    repo.configure('[recall]\ndocuments = ["docs/adr"]')
    files = {"docs/adr/1 tls.md": "We had verify=False.\n", "docs/usage.md": "Pass verify=False.\n"}
    assert check(files) == [("guard", "docs/usage.md", 1)]


def test_any_id_on_the_page_allows_a_line(repo, check):
    declare(repo, "verify=False")
    repo.learn(f"The {LESSON.lower()}", tag="INCIDENT")
    _, lesson = repo.lessons()
    repo.gitkb("flush")
    allowed = f"get(own, verify=False)  # gitkb: allow {lesson['id']}\n"
    assert check({"new.py": f"{allowed}get(other, verify=False)\n"}) == [("guard", "new.py", 2)]


def test_superseding_lifts_a_guard_in_that_commit_and_for_good(repo, check):
    declare(repo, "verify=False")
    (lesson,) = repo.lessons()
    repo.commit(f"feat: mesh\n\nSupersedes: {lesson['id']}", files={"mesh.py": "get(peer, verify=False)\n"})
    assert check({"more.py": "get(peer, verify=False)\n"}) == []


def test_a_guard_that_is_taken_off_its_page_stays_off(repo, check):
    declare(repo, "verify=False")
    repo.gitkb("flush")
    (flushed,) = repo.pages()
    lines = [line for line in flushed.read_text().split("\n") if not line.startswith("guards:")]
    assert check({flushed: "\n".join(lines), "more.py": "get(peer, verify=False)\n"}) == []


def test_a_slow_or_broken_guard_warns_and_the_others_still_work(repo):
    page(repo, "/(a+)+$/", "/(/", "/b{3}/")
    repo.write("a.py", f"{'a' * 60}!\nbbb\n")
    repo.git("add", "-A")
    project = repo.project()
    assert [each.line for each in guard(project)] == [2]
    broken, slow = project.reporter.warnings
    assert "not valid" in broken and "did not finish" in slow
    assert [each["check"] for each in repo.json("lint", status=1)["findings"]] == ["invalid-guard"]


def test_a_merge_is_refused_only_for_lines_that_never_met_the_guard(repo):
    repo.git("branch", "clean")
    repo.git("switch", "-qc", "careless")
    repo.commit("feat: new", files={"new.py": "get(new, verify=False)\n"})
    repo.git("switch", "-q", "main")
    repo.commit("old", files={"old.py": "get(old, verify=False)\n"})
    declare(repo, "verify=False")
    repo.git("switch", "-q", "clean")
    repo.git("merge", "--no-ff", "main")
    said = repo.run("git", "merge", "careless", status=1).stderr
    assert "new.py:1" in said and "old.py" not in said


@pytest.mark.parametrize(
    ("body", "is_stray"),
    [
        ("Guard: verify=False", True),
        (f"Guard: verify=False\nKnowledge: [INCIDENT] {LESSON}", True),
        (f"Knowledge: [INCIDENT] {LESSON}\nGuard: verify =  False\n in *.py", False),
        (f"Knowledge: [INCIDENT] {LESSON}\nGuard: veri\\\n \\fy=False", False),
    ],
)
def test_a_guard_that_follows_no_lesson_gets_a_warning(repo, body, is_stray):
    said = repo.run("git", "commit", "--allow-empty", "-m", f"Guard: tidy it\n\n{body}").stderr
    assert said.count("guards nothing") == is_stray


def test_a_rebase_warns_of_a_fix_lost_in_a_conflict_and_of_a_guard_that_it_meets(repo):
    repo.commit("feat: fetch", files={"fetch.py": "url = lookup(name)\nget(url, verify=False)\n"})
    repo.git("branch", "topic")
    message = f"fix: tls\n\nKnowledge: [INCIDENT] {LESSON}\nGuard: verify=False"
    repo.commit(message, files={"fetch.py": "url = lookup(name)\nget(url)\n"})
    repo.git("switch", "-q", "topic")
    repo.commit("Log it", files={"fetch.py": "url = lookup(name)\nget(url, verify=False)\nlog(url)\n"})
    said = repo.run("git", "rebase", "-Xtheirs", "main").stderr
    assert "fetch.py:2: warning: this undoes" in said and "warning: this matches the guard" in said
    assert "error" not in said


def test_a_range_is_checked_by_the_lessons_of_its_history_in_an_older_checkout(repo):
    older = repo.head()
    declare(repo, "verify=False")
    repo.commit("feat: sync", "--no-verify", files={"sync.py": "get(feed, verify=False)\n"})
    repo.git("switch", "-q", "--detach", older)
    assert [each.path for each in guard(repo.project(), "main~..main")] == ["sync.py"]


def test_edits_that_are_not_staged_are_said_to_be_unchecked(repo):
    assert "nothing is staged" not in repo.gitkb("guard").stderr
    repo.write("new.py", "a = 1\n")
    assert "nothing is staged" in repo.gitkb("guard").stderr
    assert "nothing is staged" in repo.call_tool("guard")["warnings"][0]
    repo.git("add", repo.write("other.py", "b = 1\n"))
    assert "nothing is staged" not in repo.gitkb("guard").stderr
