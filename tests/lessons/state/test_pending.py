"""What is pending follows git, whatever git is asked to do."""

import pytest

from gitkb.git.history import MAX_MESSAGE_BYTES
from gitkb.store.mirror import MAX_PAGE_BYTES

A, B = "Pin the base image by digest", "Drain the queue before a deploy"


@pytest.fixture
def topic(repo):
    """On a branch with one lesson, while main has moved on."""
    repo.git("branch", "topic")
    repo.commit("Unrelated")
    repo.git("switch", "-q", "topic")
    repo.learn(A)
    return repo


def occurrences(repo):
    return [lesson["occurrences"] for lesson in repo.lessons()]


def test_a_rebase_or_an_amend_does_not_capture_again(topic):
    topic.git("rebase", "-q", "main")
    assert topic.run("git", "commit", "-q", "--amend", "--no-edit").output == ""
    assert occurrences(topic) == [1] and topic.lessons()[0]["sources"][0]["commit"] == topic.head()


def test_a_rebase_after_a_flush_resurrects_nothing(topic):
    topic.gitkb("flush")
    topic.git("rebase", "-q", "main")
    assert topic.pending() == []


def test_a_cherry_pick_is_a_copy_and_a_repeat_is_an_occurrence(topic):
    topic.git("switch", "-q", "main")
    topic.git("cherry-pick", "-x", "topic")
    topic.git("merge", "-q", "--no-edit", "topic")
    assert occurrences(topic) == [1]
    topic.learn(f"{A.lower()}.")
    assert occurrences(topic) == [2]


def test_a_subject_that_a_merge_lists_is_no_repeat(topic):
    topic.commit(f"[INCIDENT] {B}")
    topic.git("switch", "-q", "main")
    topic.git("merge", "-q", "--log", "--no-edit", "topic")
    assert occurrences(topic) == [1, 1]


def test_an_unreachable_lesson_is_not_pending(topic):
    assert topic.pending() == [A]
    topic.git("reset", "-q", "--hard", "HEAD~")
    topic.git("reflog", "expire", "--expire=now", "--all")
    topic.git("gc", "-q", "--prune=now")
    assert topic.pending() == []


def test_a_page_on_another_branch_is_neither_missed_nor_deleted(topic):
    topic.gitkb("flush")
    topic.git("switch", "-q", "main")
    assert topic.json("flush")["pages"] == [] and topic.json("lint")["findings"] == []
    topic.git("merge", "-q", "--no-edit", "topic")
    assert topic.pending() == [] and len(topic.pages()) == 1


def test_reverting_a_flush_makes_its_lessons_pending_again(topic):
    topic.gitkb("flush")
    topic.git("revert", "--no-edit", "HEAD")
    assert A in topic.read(".gitkb/buffer.md") and topic.pending() == [A]


def test_a_repeat_of_a_flushed_lesson_is_not_pending(topic):
    topic.gitkb("flush")
    topic.learn(A)
    assert topic.pending() == []


def test_a_wrong_clock_hides_nothing(repo):
    repo.learn(A)
    repo.git("branch", "side")
    for day in range(8):
        repo.git("commit", "-q", "--allow-empty", "-m", "Old", env={"GIT_COMMITTER_DATE": f"2001-01-0{day + 1} 12:00"})
    repo.git("switch", "-q", "side")
    repo.learn(B)
    repo.git("switch", "-q", "main")
    assert repo.pending() == [A]


def test_a_graft_is_followed(repo):
    repo.learn(A)
    repo.learn(B)
    repo.git("replace", "--graft", "HEAD")
    assert repo.pending() == [B]


def test_any_encoding_is_read_and_none_is_fatal(repo):
    for encoding, text in (("Shift_JIS", "【PATTERN】表示は後で"), ("ISO-8859-1", "[PATTERN] Café names")):
        message = f"s\n\n{text}\n".encode(encoding)
        repo.git("-c", f"i18n.commitEncoding={encoding}", "commit", "-q", "--allow-empty", "-F", "-", stdin=message)
    repo.git("-c", "i18n.commitEncoding=bogus-9", "commit", "-q", "--allow-empty", "-m", "s", "-m", f"Pattern: {A}")
    repo.plant(b"s\n\nPattern: caf\xe9 au lait\nPattern: both are kept\n")
    assert repo.pending() == ["Café names", A, "both are kept", "caf\ufffd au lait", "表示は後で"]


def test_an_oversized_message_or_page_is_skipped_with_a_warning(repo):
    repo.plant(f"s\n\n[PATTERN] {B}\n\n{'x' * MAX_MESSAGE_BYTES}", f"s\n\n[PATTERN] {A}\n")
    repo.write("knowledge/pattern-api-huge.md", "x" * (MAX_PAGE_BYTES + 1))
    for _ in ("cold", "warm"):
        done = repo.gitkb("buffer")
        assert A in done.stdout and B not in done.stdout and done.stderr.count("limit of 1 MiB") == 2


def test_a_page_still_settles_its_lesson_when_saved_on_windows_or_broken(topic):
    topic.gitkb("flush")
    (page,) = topic.pages()
    text = page.read_text()
    page.write_bytes(("\ufeff\n" + text.replace("lessons:", "Lessons:")).replace("\n", "\r\n").encode())
    assert topic.pending() == [] and topic.json("lint")["findings"] == []
    page.write_text(text.replace("title:", "<<<<<<< HEAD\ntitle:"))
    assert topic.pending() == [] and "not valid YAML" in topic.gitkb("buffer").stderr


def test_check_reads_the_files_at_the_ranges_tip(topic):
    assert [lesson["text"] for lesson in topic.json("check", "main..topic", status=1)["lessons"]] == [A]
    topic.gitkb("flush", "--no-commit")
    topic.gitkb("check", "main..topic", status=1)
    topic.git("commit", "-qm", "Flush")
    topic.git("switch", "-q", "main")
    topic.gitkb("check", "main...topic")
    assert "not a revision" in topic.gitkb("check", "main..nowhere", status=1).stderr


def test_check_with_three_dots_knows_what_either_side_flushed(repo):
    repo.git("branch", "topic")
    repo.learn(A)
    repo.gitkb("flush")
    assert repo.json("check", "main...topic")["lessons"] == []


def test_check_refuses_a_name_that_is_no_commit(repo):
    assert "not a revision" in repo.gitkb("check", "HEAD:README.md", status=1).stderr


def test_a_wrong_clock_behind_many_merges_hides_nothing(plain):
    def commit(message, day, *parents):
        options = [option for parent in parents for option in ("-p", parent)]
        env = {"GIT_COMMITTER_DATE": f"{day} 12:00"}
        return plain.git("commit-tree", "HEAD^{tree}", "-m", message, *options, env=env)

    shared = lesson = commit(f"Learn\n\nKnowledge: [PATTERN] {A}", "2020-01-01")
    for day in range(1, 10):
        shared = commit("Wrong clock", f"2001-01-0{day}", shared)
    base = commit("Base", "2021-01-01", shared)
    topics = [commit(f"Topic {number}", "2021-02-01", base) for number in range(10)]
    plain.git("reset", "-q", "--hard", commit("Merge", "2021-03-01", *topics, lesson))
    assert plain.pending() == [A]
    plain.git("reset", "-q", "--hard", commit("Elsewhere", "2021-04-01", base))
    assert plain.pending() == [A]

    graph = plain.path / ".git/gitkb/graph/info/commit-graph"
    graph.unlink()
    graph.write_text("damaged")
    plain.git("reset", "-q", "--hard", commit("Merge", "2021-05-01", *topics, lesson))
    plain.learn(B)
    assert set(plain.pending()) == {A, B}
    plain.git("reset", "-q", "--hard", base)
    assert plain.pending() == [A]
