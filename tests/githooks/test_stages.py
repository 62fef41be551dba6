import pytest

from gitkb.lessons.syntax.near_misses import near_misses
from gitkb.store.config import TYPES

A, B = "Pin the base image by digest", "Drain the queue before a deploy"
BUFFER = ".gitkb/buffer.md"
MADE_UP_TOKEN = "ghp_" + "Zq8Lm3Xv7Rt1Nb5Kd9Wc2Hy6Fg4Js0PaUe7T"


def commit(repo, body, status=0):
    return repo.run("git", "commit", "-q", "--allow-empty", "-m", "s", "-m", body, status=status).stderr


@pytest.fixture
def branched(repo):
    repo.git("switch", "-qc", "topic")
    repo.learn(A, spec="images")
    repo.learn(B, spec="queue")
    repo.git("switch", "-q", "main")
    return repo


def test_the_buffer_follows_switches_and_merges(branched):
    assert A not in branched.read(BUFFER)
    branched.git("merge", "-q", "topic")
    assert A in branched.read(BUFFER) and not branched.dirty()


def test_the_buffer_follows_a_conflicted_merge(branched):
    branched.git("switch", "-q", "topic")
    branched.commit("Theirs", files={"README.md": "theirs\n"})
    branched.git("switch", "-q", "main")
    branched.commit("Ours", files={"README.md": "ours\n"})
    branched.git("merge", "topic", status=1)
    branched.git("commit", "-qam", "Merge")
    assert A in branched.read(BUFFER)


def test_each_worktree_has_its_own_buffer(repo):
    other = repo.worktree("other")
    other.learn(A)
    assert A in other.read(BUFFER) and A not in repo.read(BUFFER) and not other.dirty()


@pytest.mark.parametrize("flags", [["--no-edit"], ["-m", "Title"], ["-s", "--no-verify", "-m", "Title"]])
def test_a_squash_keeps_each_lesson_and_its_source(branched, flags):
    branched.git("merge", "--squash", "topic")
    branched.git("commit", "-q", *flags)
    assert {lesson["text"]: lesson["sources"][0]["spec"] for lesson in branched.lessons()} == {A: "images", B: "queue"}
    assert branched.git("log", "-1", "--format=%B").count(A) == 1


def test_deleting_a_squashs_lessons_in_the_editor_warns(branched):
    branched.git("merge", "--squash", "topic")
    assert "drops 2 lessons" in branched.run("git", "commit", env={"GIT_EDITOR": "echo Title >"}).stderr


def test_a_secret_is_refused_without_being_shown(repo):
    said = commit(repo, f"[REFERENCE] Deploy with {MADE_UP_TOKEN}", status=1)
    assert "holds a secret" in said and MADE_UP_TOKEN not in said


def test_an_unknown_category_is_refused_until_config_adds_it(repo):
    assert "'ui' is not one of the categories: state, api" in commit(repo, f"[PATTERN:ui] {A}", status=1)
    repo.configure('categories = ["ui"]')
    assert commit(repo, f"[PATTERN:ui] {A}") == ""


@pytest.mark.parametrize(
    "line, hint",
    [
        (f"[PATERN] {A}", "[PATTERN]?"),
        (f"- [Incidnet:api] {A}", "[INCIDENT]?"),
        (f"Knowledge: [REFRENCE] {A}", "[REFERENCE]?"),
        (f"Knowledge: {A}", "start the lesson with"),
        (f"Knowlege: [PATTERN] {A}", "start a line of the body with"),
        (f"【パターン】{A}", "[PATTERN]?"),
    ],
)
def test_a_near_miss_warns_and_passes(repo, line, hint):
    assert hint in commit(repo, line)


def test_comments_and_the_verbose_diff_are_not_the_message(repo):
    repo.git("config", "core.commentChar", ";")
    repo.commit("Notes", files={"notes.txt": f"[PATTERN:bogus] {A}\nold\n"})
    repo.write("notes.txt", f"[PATTERN:bogus] {A}\nnew\n")
    editor = f"sed -i -e '1i Edit' -e '1i ;[PATTERN:bogus] {B}'"
    assert repo.run("git", "commit", "-qav", env={"GIT_EDITOR": editor}).stderr == ""


def test_pre_commit_judges_the_index_that_is_being_committed(repo):
    repo.configure('pages_dir = "docs/our notes"')
    page, good = "docs/our notes/pattern-api-x.md", "---\ntype: pattern\ncategory: api\ntitle: X\n---\n"
    repo.commit("Add a page", files={page: good})
    repo.write(page, good.replace("api", "nonsense"))
    repo.commit("Something else")
    for flags in (["-a"], [page]):
        assert "nonsense" in repo.run("git", "commit", "-m", "Break it", *flags, status=1).stderr


def test_a_fault_of_gitkbs_own_warns_and_lets_the_commit_through(repo):
    repo.write(".gitkb/config.toml", "format = 99\n")
    assert "newer than this gitkb" in commit(repo, f"[PATTERN] {A}")


def test_a_file_edited_while_a_hook_runs_keeps_the_edit(plain):
    plain.hook("pre-commit", "echo during >>README.md")
    plain.adopt().write("README.md", "before\n")
    plain.learn(A)
    assert plain.read("README.md") == "before\nduring\n"


def test_a_subject_that_starts_with_a_ticket_is_no_comment(branched):
    branched.git("merge", "-q", "--squash", "topic")
    branched.git("commit", "-qm", "#12 Pin it")
    assert branched.pending() == [B, A]
    lesson = f"[pattern] Log in with {MADE_UP_TOKEN}"
    assert "secret" in branched.run("git", "commit", "--allow-empty", "-m", "#13 s", "-m", lesson, status=1).stderr


def test_a_squash_carries_nothing_that_would_be_refused(repo):
    repo.git("switch", "-qc", "topic")
    repo.commit(f"s\n\n[PATTERN:web] {A}\n[INCIDENT] We logged {MADE_UP_TOKEN}\n", "--no-verify")
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--squash", "topic")
    repo.git("commit", "-qm", "Title")
    assert repo.pending() == [A] and MADE_UP_TOKEN not in repo.git("log", "-1")


@pytest.mark.parametrize(
    "body, finding",
    [
        (f"Knowledge: [REFERENCE] Deploy with\n  {MADE_UP_TOKEN}", "holds a secret"),
        ("Knowledge: [REFERENCE] Send Bearer\n  Zq8Lm3Xv7Rt1Nb5Kd9Wc2Hy6", "holds a secret"),
        (f"Knowledge: [PATTERN:api] {A}\nKnowledge: [PATTERN:apis] {B}", "not one of the categories"),
        (f"Knowledge: [PATTERN] {A}\n\n[PATERN] {B}", "[PATTERN]?"),
        ("Knowledge: [PATTERN] ", "not a lesson"),
        (f"Knowledge: [PATTERN] {'long ' * 801}", "over the limit"),
        ("Knowledge: [PATTERN] \u3000", "not a lesson"),
        ("Knowledge: [REFERENCE] 本番のパス\nワードはZq8Lm3Xv7Rt1Nb5K", "holds a secret"),
        (f"Knowledge: [PATTERN] {A}\rKnowledge: [PATTERN:apis] {B}", "not one of the categories"),
    ],
    ids=["secret", "wrapped", "category", "near miss", "empty", "long", "wide space", "wrapped word", "CR"],
)
def test_the_shim_passes_on_every_fault_beside_a_well_formed_trailer(repo, body, finding):
    assert finding in commit(repo, body, status=None)


@pytest.mark.parametrize(
    ("body", "starts"),
    [
        ("Just a change", 0),
        ("[PATCH] [refactor] [client] 【修正】表示", 0),
        (f"Knowledge: [PATTERN:api] {A}\nSpec: images", 1),
        ("Knowledge: [PATTERN] 再試行には間隔を空ける", 1),
    ],
)
def test_python_starts_only_when_there_may_be_work(repo, body, starts):
    said = repo.run("git", "commit", "--allow-empty", "-m", "s", "-m", body, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert said.stderr.count("| gitkb.cli\n") == starts and " dataclasses\n" not in said.stderr


def slips_of(word):
    for at in range(len(word)):
        before, after = word[:at], word[at + 1 :]
        yield from (
            before + after,
            f"{before}X{after}",
            f"{before}X{word[at:]}",
            before + after[:1] + word[at] + after[1:],
        )


def test_the_shim_sees_every_line_that_python_would_report(repo):
    lines = [f"[{slip}] {A}" for kind in TYPES for slip in slips_of(kind.upper())]
    lines = [line for line, _ in near_misses(lines)]
    lines += [f"[{space}PATTERN:bogus] {A}" for space in ("  ", "\t", "\xa0", "\u3000")] + [f"**Pattern**: {A}"]
    tags = repo.read(".git/gitkb/watched").split("\n")[0]
    missed = repo.run("grep", "-viE", "-e", tags, stdin="\n".join(lines), env={"LC_ALL": "C"}, status=None).stdout
    assert len(lines) > 90 and missed == ""


@pytest.mark.parametrize("junk", [b"junk\n" * 9, b"\xff(\0" * 9, b""], ids=["lines", "bytes", "empty"])
def test_a_damaged_cache_does_not_silence_the_hooks(repo, junk):
    repo.write(".git/gitkb/watched", junk)
    assert "holds a secret" in commit(repo, f"[REFERENCE] Deploy with {MADE_UP_TOKEN}", status=1)
    repo.write(".git/gitkb/watched", junk)
    repo.learn(A)
    assert A in repo.read(BUFFER)


@pytest.mark.parametrize("encoding", ["Shift_JIS", "EUC-JP"])
def test_a_message_in_a_legacy_encoding_is_checked(repo, encoding):
    repo.git("config", "i18n.commitEncoding", encoding)
    message = "s\n\n【PATTERN:bogus】表示を直す\n".encode(encoding)
    assert "'bogus'" in repo.run("git", "commit", "--allow-empty", "-F", "-", stdin=message, status=1).stderr


def test_pages_are_linted_when_a_front_end_asks_for_literal_pathspecs(repo):
    repo.write("knowledge/pattern-api-x.md", "---\ntype: pattern\ncategory: nonsense\ntitle: X\n---\n")
    repo.git("add", "knowledge")
    assert "nonsense" in repo.run("git", "--literal-pathspecs", "commit", "-m", "s", status=1).stderr


@pytest.mark.parametrize(
    ("text", "warns"),
    [
        (r"The pool leaked\nSpec: pool", True),
        (r"The pool leaked\nunder load", True),
        (r"End each row with \n, not `a\nb` or \r\n", False),
        (r"Keep logs out of C:\Users\new", False),
    ],
)
def test_a_literal_line_end_in_a_lesson_gets_a_warning(repo, text, warns):
    said = repo.run("git", "commit", "-q", "--allow-empty", "-m", f"fix: pool\n\nKnowledge: [INCIDENT] {text}").output
    assert ("literal \\n" in said) == warns


def test_a_line_of_a_lesson_that_the_editor_drops_gets_a_warning(repo):
    message = "fix: export\n\nKnowledge: [INCIDENT] Rows vanished after\n#482 closed the cursor\n\n#12 is a comment"
    said = repo.run("git", "commit", "-q", "--allow-empty", "-em", message, env={"GIT_EDITOR": "true"}).output
    assert "as a comment: #482 closed the cursor" in said and "#12" not in said


def test_after_a_plain_commit_the_last_hook_starts_no_git(repo):
    repo.git("add", repo.write("a.py", "a = 1\n"))
    trace = repo.run("git", "commit", "-m", "Plain", env={"GIT_TRACE": "1"}).stderr
    assert "built-in" not in trace.split("post-commit")[1]


def test_an_abandoned_plain_commit_does_not_hide_the_next_lesson(repo):
    repo.run("git", "commit", "--allow-empty", "-m", "", status=1)
    repo.commit(f"s\n\nKnowledge: [PATTERN] {A}", "--no-verify")
    assert A in repo.read(BUFFER)
