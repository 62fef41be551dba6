import textwrap

import pytest

from gitkb.lessons.model import possible_ids
from gitkb.lessons.syntax.message import parse_message
from gitkb.text.keys import lesson_id

A = "Pin the base image by digest"
FULL = "The deploy to the staging cluster stopped halfway"  # Behind its tag, it fills a line of 72.


def mentions(body):
    return parse_message(f"s\n\n{body}\n").mentions


def texts(body):
    return [mention.text for mention in mentions(body)]


@pytest.mark.parametrize("text", [A, FULL])
@pytest.mark.parametrize(
    "footer",
    [
        *("Closes SHOP-481", "Fixes SHOP-1, SHOP-2 and #3.", "Resolves https://example.com/issues/4", "Part of AB#12"),
        *("Ticket: SHOP-481", "Note: this is apart", "Change-Id: I12ab", "BREAKING CHANGE: the flag is gone", "#482"),
        *("Updates #12", "See merge request acme/shop!12", "Related work items: #52, #53"),
        *("<!-- one tag for each line -->", "[skip ci]", "[CI SKIP]", "[skip actions] [SHOP-4]", "***NO_CI***"),
    ],
)
def test_a_footer_is_no_part_of_the_lesson(text, footer):
    assert texts(f"Knowledge: [INCIDENT] {text}\n{footer}") == [text]


@pytest.mark.parametrize("marks", ["SHOP-481", "[SHOP-481]", "SHOP-1, OPS-22", "[skip ci]"])
def test_a_line_of_marks_ends_a_lesson_that_keeps_the_first_releases_id_too(marks):
    (mention,) = mentions(f"Knowledge: [PATTERN] {A}\n{marks}")
    assert mention.text == A and lesson_id("pattern", f"{A} {marks}") in possible_ids(mention)
    assert texts(f"Pattern: {A}\n{marks}") == [A]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The import crashed", "KeyError: 'tenant' was missing"),
        ("Rows went missing after", "#482 closed the cursor"),
        ("Guard the header with an", "#ifndef line"),
        ("Send the", "Retry-After: 30 header"),
        (FULL, "because: the disk was full"),
        (FULL, "twice:"),
        (FULL, "#include lines and all"),
        (FULL, "FATAL: too many clients"),
        ("Keep the lock, which", "fixes SHOP-481"),
        ("Never tag a release with", "[skip ci]"),
        ("Hash it using salted", "SHA-256"),
        ("Rows went missing", "SHOP-481 tells how"),
        (FULL, "SHOP-481"),
    ],
)
def test_a_sentence_goes_on_over_a_line_that_only_looks_like_its_end(first, second):
    assert texts(f"Knowledge: [INCIDENT] {first}\n{second}\nSpec: core") == [f"{first} {second}"]


@pytest.mark.parametrize(
    ("lines", "text"),
    [("Stop long-\nrunning jobs", "Stop long-running jobs"), ("Pre-\nand post-run", "Pre- and post-run")],
)
def test_a_word_may_wrap_at_its_hyphen(lines, text):
    assert texts(f"[PATTERN] {lines}") == [text]


@pytest.mark.parametrize(
    "snag", ["Note: x", "task: x", "- x", "2. x", "# x", "--- x", "#4", "Closes A1-2", "read-only", "[skip ci]"]
)
def test_wherever_a_forge_wraps_a_lesson_it_can_still_be_known_by_its_id(snag):
    for padding in range(1, 60):
        text = f"Start {'x' * padding} then {snag} and so the sentence goes on"
        (mention,) = mentions(textwrap.fill(f"Knowledge: [PATTERN] {text}", 72) + "\nSigned-off-by: Dev")
        assert lesson_id("pattern", text) in possible_ids(mention)


@pytest.mark.parametrize(
    "body",
    [
        "<!--\nKnowledge: [PATTERN] say what you learned\n\n[INCIDENT] or what broke\n-->",
        "Prose.\n  <!-- Such as:\n  Pattern: pin it down -->",
        "### Release Notes\n\n<details>\n<summary>a/b</summary>\n\n### v5\n\n- [PATTERN] Theirs\n\n</details>",
        "<details>\n<summary>Changelog</summary>\n\nKnowledge: [PATTERN] Theirs\n</details>",
        "## Changelog\n\n* [Reference] Fix typos",
        "Reference: https://example.com/a <1.a@example.com>",
        "Reference: https://example.com/a,\n https://example.com/b",
        "Reference: [the thread](https://example.com/a) and #12",
        "Incident: INC-12, INC-13",
    ],
)
def test_what_the_author_did_not_teach_is_no_lesson(body):
    assert texts(f"{body}\n\nKnowledge: [PATTERN] {A}") == [A]


@pytest.mark.parametrize(
    "body",
    [
        f"<!-- never closed\n\n[PATTERN] {A}",
        f"<!-- say what you learned -->\nPattern: {A}",
        f"<details>\n<summary>Lessons</summary>\n\n- [PATTERN] {A}\n\n</details>",
        f"## Changelog\n\n- [PATTERN] {A}",
        f"## Changelog\n\n- Faster\n\n## Learned\n\n- [Pattern] {A}",
    ],
)
def test_markup_hides_no_lesson_of_the_authors_own(body):
    assert texts(body) == [A]
