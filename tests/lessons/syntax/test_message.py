import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitkb.lessons.syntax.buffer import read_lesson
from gitkb.lessons.syntax.message import parse_message
from gitkb.lessons.syntax.tags import MAX_LESSON_LENGTH, buffer_line, trailer_line

A = "Pin the base image by digest"
B = "Drain the queue before a deploy"


def mentions(message, **options):
    return parse_message(message, author="Dev", **options).mentions


def texts(message, **options):
    return [mention.text for mention in mentions(message, **options)]


@pytest.mark.parametrize(
    "body",
    [
        f"Knowledge: [PATTERN] {A}",
        f"knowledge:[pattern] {A}",
        f"Knowledge: [PATTERN]\n  {A}",
        f"[PATTERN] {A}",
        f"    [Pattern] {A}",
        f"\t[PATTERN]\t{A}  ",
        f"- [PATTERN] {A}",
        f"12. [PATTERN] {A}",
        f"・[PATTERN] {A}",
        f"●[PATTERN] {A}",
        f"-\u3000[PATTERN]\u3000{A}",
        f"Knowledge:\xa0[PATTERN] {A}",
        f"Pattern:\u3000{A}",
        f"\x1b[1m[PATTERN]\x1b[0m {A}",
        f"[PATTERN] - {A}",
        f"**[PATTERN]** {A}",
        f"**[PATTERN]:** {A}",
        f"- **[PATTERN] {A}**",
        f"[PATTERN]: {A}",
        f"[PATTERN:api] {A}",
        f"[ PATTERN : API ] {A}",
        f"【PATTERN】{A}",
        f"［PATTERN］{A}",
        f"Pattern: {A}",
        f"pattern: {A}\nSigned-off-by: Dev <dev@example.com>",
        f"* fix(build): [PATTERN] {A}",
        f"Prose first.\n[PATTERN] {A}\n\nProse after.",
        f"```\nan unclosed fence\n\nKnowledge: [PATTERN] {A}",
    ],
)
def test_forms_of_a_lesson(body):
    for message in (f"s\n\n{body}\n", f"\ufeffs\n\n{body}\n".replace("\n", "\r\n")):
        assert [(mention.type, mention.text) for mention in mentions(message)] == [("pattern", A)]


@pytest.mark.parametrize(
    "body",
    [
        f"Write [PATTERN] {A}",
        f"Example: [PATTERN] {A}",
        f"```\n[PATTERN] {A}\n```",
        f"~~~text\nKnowledge: [PATTERN] {A}\n~~~",
        f"> [PATTERN] {A}",
        "[PATTERN]",
        "[PATTERN] -",
        "[PATTERN] .",
        "Knowledge: [PATTERN]\nSpec: core",
        "[Reference]\nhttps://example.com/a",
        "[Reference](https://example.com/a) says more",
        "[Reference][1] says more",
        '[reference]: https://example.com/a "A title"',
        "Reference: https://example.com/a",
        "Incident: INC-12",
        f"References: {A}",
        f"This changes the\npattern: {A}",
        f"Pattern: {A}\nand prose goes on",
    ],
)
def test_what_is_not_a_lesson(body):
    assert texts(f"s\n\n{body}\n") == []


@pytest.mark.parametrize(
    "subject, expected",
    [
        (f"[PATTERN] {A}", [A]),
        (f"fix(build)!: [PATTERN] {A}", [A]),
        (f"checkout: [PATTERN] {A}", [A]),
        (f"fix(build):[PATTERN] {A}", [A]),
        (f"修正（注文）：【PATTERN】{A}", [A]),
        (f"[Pattern] {A}", []),
        (f"Pattern: {A}", []),
        (f'Revert "[PATTERN] {A}"', []),
        (f"fixup! [PATTERN] {A}", []),
    ],
)
def test_a_subject_is_read_alone(subject, expected):
    assert texts(f"{subject}\nsecond line\n") == expected


@pytest.mark.parametrize(
    "ending",
    ["", "- a bullet", "Spec: core", "Co-authored-by: Dev <d@example.com>", "---", "# note", "(cherry picked from x)"],
)
def test_where_a_wrapped_lesson_ends(ending):
    assert texts(f"s\n\n[PATTERN] Pin the base\n  image by\ndigest\n{ending}\nmore words\n") == [A]


def test_a_folded_line_may_look_like_a_trailer():
    assert texts("s\n\nKnowledge: [PATTERN] Set\n  timeout: 30 for uploads\n") == ["Set timeout: 30 for uploads"]


def test_japanese_wraps_without_a_space():
    assert texts("s\n\n【INCIDENT】競合で\n古い値が残る\n\nPattern: 表示\n") == ["競合で古い値が残る", "表示"]


def test_merge_log_lists_subjects_alone():
    (mention,) = mentions(f"Merge branch 'topic'\n\n* topic:\n  [PATTERN] {A}\n  Tidy up\n  [Pattern] Not one\n")
    assert (mention.text, mention.listed) == (A, True)


@pytest.mark.parametrize(
    "message, expected",
    [
        (f"fix(x): s\n\n[PATTERN] {A} (source: pay Lead, task 1.2)\nSpec: other\n", ("pay", "Lead", "1.2")),
        (f"s\n\n[PATTERN] {A}(source: pay Lead, session 2026-02-20)\n", ("pay", "Lead", None)),
        (f"fix(x): s\n\n[PATTERN] {A}\n\nspec: pay\nRole: Builder\nTask: 3\n", ("pay", "Builder", "3")),
        (f"fix(orders): s\n\n[PATTERN] {A}\n", ("orders", "Dev", None)),
        (f"checkout: s\n\n[PATTERN] {A}\n", ("checkout", "Dev", None)),
        (f"fix: s\n\n[PATTERN] {A}\n", ("general", "Dev", None)),
        (f"Wave 2: s\n\n[PATTERN] {A}\n", ("general", "Dev", None)),
    ],
)
def test_the_source(message, expected):
    (mention,) = mentions(message)
    assert (mention.text, (mention.spec, mention.role, mention.task)) == (A, expected)


@pytest.mark.parametrize(
    "body", [f"[PATTERN] {A}\nSpec: a\n[PATTERN] {B}\nSpec: b", f"Spec: a\n[PATTERN] {A}\nSpec: b\n[PATTERN] {B}"]
)
def test_each_lesson_takes_the_trailers_on_its_own_side(body):
    assert [mention.spec for mention in mentions(f"s\n\n{body}\n")] == ["a", "b"]


def test_a_squash_keeps_each_commits_source_and_explanation():
    def entry(subject, body):
        indented = "".join(f"    {line}\n" for line in f"{subject}\n\n{body}".split("\n"))
        return f"commit {'a' * 40}\nAuthor: Dev <d@example.com>\nDate:   today\n\n{indented}\n"

    squash = "Squashed commit of the following:\n\n"
    squash += entry("fix: one", f"Tags move.\n\nPattern: {A}\nSpec: images") + entry(
        "fix(queue): two", f"[PATTERN] {B}"
    )
    assert [(m.spec, m.subject, m.explanation) for m in mentions(squash)] == [
        ("images", "fix: one", "Tags move."),
        ("queue", "fix(queue): two", ""),
    ]


def test_a_forge_squash_is_read_whole():
    message = (
        f"Title (#7)\n\n* fix(a): one\n\nPattern: {A}\n\n* [PATTERN] {B}\n\n---------\n\nCo-authored-by: D <d@x>\n"
    )
    assert [(mention.text, mention.spec) for mention in mentions(message)] == [(A, "a"), (B, "general")]


def test_a_teams_own_trailer():
    (mention,) = mentions(f"s\n\nGotcha: {A}\n", trailers={"gotcha": "incident"})
    assert (mention.type, mention.text) == ("incident", A)


def test_a_lesson_over_the_limit_is_counted_and_the_next_one_is_read():
    parsed = parse_message(f"s\n\n[PATTERN] {'x' * (MAX_LESSON_LENGTH + 1)}\n[PATTERN] {A}\n")
    assert ([mention.text for mention in parsed.mentions], parsed.too_long) == ([A], 1)


fragments = st.sampled_from(
    [
        *("[PATTERN]", "【INCIDENT】", "Knowledge: ", "Pattern: ", "Spec: ", "(source: a b, task 1)", "(source:", "**"),
        *(
            "\n",
            "\n\n",
            "\r\n",
            " ",
            "  ",
            "- ",
            "* ",
            "```",
            "---",
            "#",
            "(#12)",
            "(",
            ")",
            ":",
            ".",
            "。",
            "\x1b[31m",
        ),
        *("word", "Word", "競合", "https://example.com", "commit abc\nAuthor: Dev\n\n"),
    ]
)
messages = st.lists(fragments | st.text(max_size=3), max_size=25).map("".join)


@settings(max_examples=400)
@given(messages)
def test_any_lesson_keeps_its_id_in_the_buffer_and_as_a_trailer(text):
    for mention in mentions(f"s\n\n[PATTERN] {text}"):
        assert mention.text and "\n" not in mention.text and "\x1b" not in mention.text
        assert read_lesson([buffer_line(mention)]).id == mention.id
        assert [again.id for again in mentions(f"s\n\n{trailer_line(mention)}\n")] == [mention.id]


def test_japanese_needs_no_space_after_a_colon():
    (mention,) = mentions("fix（注文）：再試行\n\nPattern:再試行には揺らぎを入れる\nTask:\u30001.2\n")
    assert (mention.text, mention.spec, mention.task) == ("再試行には揺らぎを入れる", "注文", "1.2")


@pytest.mark.parametrize("quoted", ["", "\n", "\n    An old subject\n\n"])
def test_quoting_a_commit_does_not_make_a_squash(quoted):
    log = f"commit 1234567\nAuthor: Dev <dev@example.com>\n{quoted}"
    (mention,) = mentions(f"fix(images): s\n\nBroken by\n\n{log}Pattern: Pin the base\n image by digest\n")
    assert (mention.text, mention.spec) == (A, "images")


@pytest.mark.parametrize("prefix", ["checkout", "Wave 3", "注文"])
def test_a_rebases_squash_keeps_a_subjects_lesson(prefix):
    assert texts(f"First\n\nWhy.\n\n{prefix}: [PATTERN] {A}\n\nWhy again.\n") == [A]


@pytest.mark.parametrize(
    "footer", ["Fixes #12", "Closes #1, org/repo#2.", "🤖 Generated with [Tool](https://a.example)"]
)
@pytest.mark.parametrize("lesson", [f"Knowledge: [PATTERN] {A}", f"Pattern: {A}"])
def test_a_footer_without_a_colon_is_no_part_of_a_lesson(lesson, footer):
    assert texts(f"s\n\n{lesson}\n{footer}\n") == [A]


def test_the_explanation_holds_only_what_explains():
    body = f"Tags move.\nSigned-off-by: Dev <d@example.com>\n\nWhat I learned:\n- [PATTERN] {A}\n"
    (mention,) = mentions(f"s\n\n{body}\n🤖 Generated with [Tool](https://a.example)\n")
    assert mention.explanation == "Tags move."


def test_a_huge_source_is_read_once_for_all_its_lessons():
    found = mentions("s\n\nSpec: " + "a " * 200_000 + "\n" + "[PATTERN] a\n" * 20_000)
    assert len(found) == 20_000 and len(found[-1].spec) == 200
