import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitkb.lessons.syntax.buffer import own_entries, read_lesson, render_buffer

A, B = "Pin the base image by digest", "Drain the queue before a deploy"
BUFFER = ".gitkb/buffer.md"


def add_by_hand(repo, text):
    heading = "## Knowledge Buffer\n"
    repo.write(BUFFER, repo.read(BUFFER).replace(heading, heading + text))


def test_the_layout(repo):
    repo.commit(f"s\n\nKnowledge: [PATTERN:api] {A}\nSpec: images\nRole: Builder\nTask: 1.2\n")
    commit = repo.commit(f"fix(queue): s\n\n[INCIDENT] {B}\n")
    title, updated, *rest = repo.read(BUFFER).split("\n")
    assert title == "# Handover Buffer" and updated.startswith("**Updated**: 20")
    assert rest == [
        "",
        "## Knowledge Buffer",
        f"- [PATTERN] {A} (source: images Builder, task 1.2)",
        f"- [INCIDENT] {B} (source: queue Dev, commit {commit[:7]})",
        "",
        "## Skill Candidates",
        "",
        f"<!-- From git: {' '.join(lesson['id'] for lesson in repo.lessons())} -->",
        "",
    ]


def test_other_peoples_lines_are_kept_until_settled(repo):
    repo.learn(A)
    add_by_hand(repo, "- [INCIDENT] Drain the queue\n  before a deploy\nask about staging\n")
    notes = "## Notes\n\n```\n[PATTERN] only an example\n```\n"
    repo.write(BUFFER, repo.read(BUFFER) + notes)
    assert repo.pending() == [B, A]
    repo.gitkb("flush")
    left = repo.read(BUFFER)
    assert "ask about staging" in left and notes in left and "Drain" not in left and B in repo.page_text()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_buffer_saved_on_windows_is_read_the_same(repo, encoding):
    repo.learn(A)
    add_by_hand(repo, f"\n* [incident]  {B}  \n")
    saved = repo.read(BUFFER).replace("## Knowledge Buffer", "## knowledge buffer ").replace("\n", "\r\n")
    repo.write(BUFFER, saved.encode(encoding))
    repo.git("reset", "-q", "--hard", "HEAD~")
    assert repo.pending() == [B] and repo.read(BUFFER).lower().count("knowledge buffer") == 1


def test_bytes_that_are_not_utf8_are_not_harmed(repo):
    repo.write(BUFFER, repo.read(BUFFER).encode() + b"caf\xe9\n")
    repo.learn(A)
    assert b"caf\xe9\n" in (repo.path / BUFFER).read_bytes()


def test_a_line_from_git_that_somebody_deleted_comes_back(repo):
    repo.learn(A)
    repo.write(BUFFER, "".join(line for line in repo.read(BUFFER).splitlines(keepends=True) if A not in line))
    assert repo.pending() == [A] and A in repo.read(BUFFER)


def test_hooks_leave_a_tracked_buffer_alone(repo):
    repo.git("add", "-f", BUFFER)
    repo.git("commit", "-qm", "Track the buffer")
    repo.learn(A)
    assert not repo.dirty() and "git rm --cached" in repo.gitkb("init").stderr


lines = st.sampled_from(
    [
        f"- [INCIDENT] {B}",
        "  more",
        "",
        "note",
        "## Notes",
        "## Skill Candidates",
        "- **x**: Detected in a",
        "<!--",
        "-->",
        "```",
    ]
)


@settings(max_examples=300)
@given(st.lists(lines | st.text("ab [#*", max_size=6), max_size=10))
def test_rewriting_loses_no_line_of_anyones(written):
    ours, candidates = [read_lesson([f"[PATTERN] {A}"])], {"pin": "- **pin**: Detected in a (2 occurrences)"}
    text = "\n".join(written)
    for _ in range(3):
        text = render_buffer(ours, candidates, own_entries(text), "now")
    assert text.count(A) == text.count("**pin**") == 1
    for line in filter(str.strip, set(written) - {"## Skill Candidates"}):
        assert text.split("\n").count(line) == written.count(line)


def test_a_pasted_line_is_read_like_a_typed_one():
    assert read_lesson([f"-\xa0[PATTERN]\xa0{A}"]) == read_lesson([f"- [PATTERN] {A}"])


def test_a_line_appended_to_a_file_with_no_final_newline_is_kept(repo):
    repo.write(BUFFER, repo.read(BUFFER).rstrip() + f"- [PATTERN] {A}\n")
    assert repo.pending() == [A] and A in repo.read(BUFFER)


@pytest.mark.parametrize(
    "line, reason",
    [
        (f"- [PATERN] {A}".encode(), "[PATTERN]?"),
        (b"- [PATTERN] " + b"word " * 1000, "over the limit"),
        ("- [PATTERN] 表示を更新する".encode("shift_jis"), "save the file as UTF-8"),
    ],
    ids=["misspelt", "too long", "not UTF-8"],
)
def test_a_lesson_that_cannot_be_read_is_named_and_kept(plain, line, reason):
    buffer = plain.write(BUFFER, line + b"\n")
    assert reason in plain.gitkb("flush").stderr
    assert plain.pages() == [] and line in buffer.read_bytes()


@pytest.mark.parametrize("indent", ["", "  "])
@pytest.mark.parametrize("width", range(20, 70, 7))
def test_a_line_that_an_editor_wrapped_is_the_same_lesson(indent, width):
    line = f"- [INCIDENT] {B} (source: queue Lead, task 3)"
    wrapped, mention = textwrap.fill(line, width, subsequent_indent=indent), read_lesson([line])
    assert [entry.mention for entry in own_entries(f"{wrapped}\n  a note")] == [mention, None]
    assert not any(entry.mention for entry in own_entries(f"{wrapped}\n<!-- From git: {mention.id} -->"))


def test_a_lesson_that_is_commented_out_is_kept_and_not_read(repo):
    comments = f"<!-- - [PATTERN] {A} -->\n<!--\n- [INCIDENT] {B}\n-->\n"
    add_by_hand(repo, comments)
    assert repo.gitkb("buffer").output == "No pending lessons.\n" and comments in repo.read(BUFFER)


def test_a_note_stays_under_its_lesson(repo):
    written = f"- [INCIDENT] {B}\n  - seen twice in March\n"
    repo.write(BUFFER, repo.read(BUFFER) + written)
    assert repo.pending() == [B] and written in repo.read(BUFFER)


def test_deleting_the_closing_comment_repeats_nothing(repo):
    repo.learn(A)
    repo.learn(A, spec="images")
    repo.write(BUFFER, repo.read(BUFFER).partition("<!--")[0])
    assert repo.pending() == [A] and repo.read(BUFFER).count(A) == repo.read(BUFFER).count("Detected in") == 1


def test_a_flush_that_cannot_update_the_buffer_still_reports_its_commit(repo):
    add_by_hand(repo, f"- [PATTERN] {A}\n")
    (repo.path / ".git/gitkb-journal").mkdir()
    done = repo.gitkb("flush")
    assert "Flushed 1 lesson" in done.stdout and "could not update" in done.stderr and repo.pending() == []


def test_a_note_under_one_of_gitkbs_lines_never_joins_somebodys_lesson(repo):
    repo.learn(A)
    ours = next(line for line in repo.read(BUFFER).splitlines() if A in line)
    repo.write(BUFFER, repo.read(BUFFER).replace(ours, f"- [PATTERN] {B}\n{ours}\n  ask about this one"))
    assert repo.pending() == repo.pending() == [B, A] and "ask about this one" in repo.read(BUFFER)
