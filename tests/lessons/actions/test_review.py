import pexpect
import pytest

DOWN, ENTER = "\x1b[B", "\r"
ACCEPT, EDIT, DISCARD, SKIP = (DOWN * steps + ENTER for steps in range(4))


@pytest.fixture
def repo(plain):
    """No hooks: these commands are right without them."""
    return plain


@pytest.fixture
def ids(repo):
    texts = ["Render PDFs in a worker", "Keep jobs small", "Tabs look better"]
    repo.plant(*(f"fix(print): change\n\nKnowledge: [PATTERN] {text}\n" for text in texts))
    return [lesson["id"] for lesson in repo.lessons()]


def choose(terminal, text, keys):
    terminal.expect_exact(text)
    terminal.expect_exact("Quit")
    terminal.send(keys)


def test_an_empty_buffer_points_to_add(repo):
    said = repo.gitkb("review").stdout
    assert "No auto-accumulated knowledge to review." in said and "gitkb add" in said


def test_flags_settle_several_lessons_in_one_commit_that_can_be_reverted(repo, ids):
    edit = ["--edit", ids[1], "--text", "[INCIDENT:async] A huge job starved the queue"]
    result = repo.json("review", "--accept", ids[0][:7], *edit, "--discard", ids[2])

    assert [path.split("-")[:2] for path in result["pages"]] == [
        ["knowledge/incident", "async"],
        ["knowledge/pattern", "async"],
    ]
    assert repo.clone("clone").pending() == [] and "Tabs" not in repo.page_text()
    repo.git("revert", "--no-edit", "HEAD")
    assert len(repo.pending()) == 3


def test_an_edit_is_not_a_second_occurrence_of_its_original(repo, ids):
    repo.gitkb("review", "--edit", ids[0], "--text", "Render all PDFs in a background worker")
    assert repo.json("skills")["candidates"] == []


def test_an_edit_that_changes_nothing_accepts_the_lesson(repo, ids):
    repo.gitkb("review", "--edit", ids[0], "--text", "Render PDFs in a worker.")
    assert ids[0] in repo.page_text() and not (repo.path / ".gitkb/discarded").exists()


def test_a_secret_can_be_edited_out_but_not_accepted(repo):
    repo.plant("s\n\nKnowledge: [REFERENCE] Deploy with ghp_" + "a1B2" * 9)
    id_ = repo.lessons()[0]["id"]
    assert "a1B2" not in repo.gitkb("review").output
    assert "holds a secret" in repo.gitkb("review", "--accept", id_, status=1).stderr
    repo.gitkb("review", "--edit", id_, "--text", "Deploy with the release token")
    assert "a1B2" not in repo.git("show")


def test_one_bad_decision_stops_them_all(repo, ids):
    for bad in (["--discard", "k0000"], ["--discard", ids[0]], ["--edit", ids[1]], ["--edit", ids[1], "--text", ""]):
        repo.gitkb("review", "--accept", ids[0], *bad, status=1)
    assert len(repo.pending()) == 3


def test_without_a_terminal_it_lists_tag_source_text_and_similar_pages(repo, ids):
    (page,) = repo.json("add", "reference", "The PDF worker renders with Chromium")["pages"]
    said = repo.gitkb("review").stdout
    assert f"[PATTERN:async] {ids[0]}\n  Render PDFs in a worker\n  Source: print Dev, commit " in said
    assert said.count("Similar page") == 1 and f"Similar page: {page}" in said


def test_a_terminal_accepts_edits_and_discards(repo, ids):
    terminal = repo.terminal("review", env={"GIT_EDITOR": "sed -i s/small/short/"})
    choose(terminal, "Render PDFs", ACCEPT)
    choose(terminal, "Keep jobs", EDIT)
    choose(terminal, "Tabs look", DISCARD)
    terminal.expect_exact("1 accepted, 1 edited, 1 discarded")
    terminal.expect(pexpect.EOF)
    assert repo.pending() == [] and "Keep jobs short" in repo.page_text() and "Tabs" not in repo.page_text()


def test_ctrl_c_keeps_the_decisions_made(repo, ids):
    terminal = repo.terminal("review", env={"GIT_EDITOR": "false"})
    choose(terminal, "Render PDFs", ACCEPT)
    choose(terminal, "Keep jobs", EDIT)
    choose(terminal, "the edit was not used", SKIP)
    choose(terminal, "Tabs look", "\x03")
    terminal.expect(pexpect.EOF)
    assert terminal.wait() == 130 and repo.pending() == ["Keep jobs small", "Tabs look better"]


def test_a_failed_commit_prints_the_decisions_so_that_no_edit_is_lost(repo, ids):
    repo.hook("pre-commit", "exit 1")
    terminal = repo.terminal("review", env={"GIT_EDITOR": "sed -i s/worker/queue/"})
    choose(terminal, "Render PDFs", EDIT)
    choose(terminal, "Keep jobs", "\x03")
    terminal.expect_exact(f"gitkb review --edit {ids[0]} --text='[PATTERN] Render PDFs in a queue'")
    terminal.expect(pexpect.EOF)
    assert len(repo.pending()) == 3
