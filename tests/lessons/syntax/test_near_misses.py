import pytest

from gitkb.lessons.syntax.message import parse_message
from gitkb.lessons.syntax.near_misses import near_misses


def hints(message):
    return [hint for _, hint in near_misses(parse_message(message).unread)]


@pytest.mark.parametrize(
    "message, hint",
    [
        ("s\n\nKnowlege: [PATTERN] pin the image", "'Knowledge: [PATTERN] '"),
        ("[ABC-12] [INCIDENT] the tag moved", "'Knowledge: [INCIDENT] '"),
        ("Fix the build [PATTERN] Pin the image", "'Knowledge: [PATTERN] '"),
        (r"s\n\nKnowledge: [PATTERN] the shell kept these backslashes", "'Knowledge: [PATTERN] '"),
        ("s\n\n[PATTERN/api] pin the image", "'Knowledge: [PATTERN] '"),
        ("s\n\n[PATTERN][api] pin the image", "'Knowledge: [PATTERN] '"),
        ("s\n\nIncident: the queue stalled when\nthe broker restarted", "'Knowledge: [INCIDENT] '"),
        ("s\n\n[PATTERN]\npin the image", "on the same line"),
        ("s\n\nKnowledge: [PATTERN]", "on the same line"),
        ("s\n\n【インシデント】競合した", "[INCIDENT]?"),
        ("s\n\n・［ＰＡＴＴＥＲＮ］固定する", "[PATTERN]?"),
    ],
)
def test_a_line_meant_as_a_lesson_gets_a_hint(message, hint):
    (given,) = hints(message)
    assert hint in given


@pytest.mark.parametrize(
    "message",
    [
        "Explain the [PATTERN] tag",
        "s\n\nThe tags are: [PATTERN], [INCIDENT] and `[REFERENCE] text`.",
        'Revert "[PATTERN] Pin the image"',
        "fixup! [PATTERN] Pin the image",
        "[Pattern] Fix matching",
        "s\n\n[Reference]\nhttps://example.com/a",
        "s\n\nReference: https://example.com/a",
        "s\n\nThis changes the\npattern: it is longer now",
    ],
)
def test_talk_about_tags_gets_none(message):
    assert hints(message) == []
