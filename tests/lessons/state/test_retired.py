import pytest

TEXT = "Use eventlet for the worker pool"
SAID = f"'{TEXT}' was retired: it breaks TLS"


@pytest.fixture
def retired(repo):
    repo.write(".gitkb/buffer.md", f"- [PATTERN] {TEXT}\n")
    assert "retired" not in repo.gitkb("discard", repo.lessons()[0]["id"], "--reason", "it breaks TLS").stderr
    return repo


def commit(repo, message):
    return repo.run("git", "commit", "-q", "--allow-empty", "-m", message).output


def test_a_commit_a_capture_and_an_add_say_why_the_lesson_was_retired(retired):
    assert SAID in commit(retired, f"fix: pool\n\nKnowledge: [PATTERN] {TEXT}")
    assert SAID in retired.gitkb("capture", stdin=f"[PATTERN] {TEXT}\n").stderr
    assert "it breaks TLS" in retired.gitkb("add", "pattern", TEXT, status=1).stderr
    assert retired.pending() == []


def test_show_says_why_a_lesson_was_retired(retired):
    (discard,) = (retired.path / ".gitkb/discarded").iterdir()
    assert "was retired: it breaks TLS" in retired.gitkb("show", discard.stem[:8], status=1).stderr


@pytest.mark.parametrize(
    "refresh", [lambda repo: repo.gitkb("buffer").stderr, lambda repo: commit(repo, "Tidy\n\n[PATTERN] Pin it")]
)
def test_a_line_is_not_taken_out_of_the_buffer_in_silence(retired, refresh):
    retired.write(".gitkb/buffer.md", f"- [PATTERN] {TEXT}\n")
    assert SAID in refresh(retired)
    assert SAID not in refresh(retired)
