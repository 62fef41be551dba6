import pytest

from gitkb.text.code import bare_lines, fingerprints


def test_fingerprints_are_a_stored_format():
    assert fingerprints("a.py", ["    if size <= limit:", "", "  # Why."]) == ["2123c43", "", ""]


@pytest.mark.parametrize(
    ("path", "one", "other"),
    [
        ("a.py", "    pop('key', None)", '\tpop( "key",None )  # Why.\r'),
        ("a.js", "} else if (done) {", "else if(done) // Why."),
        ("a.c", "free(p); /* Why. */", "free (p);"),
    ],
)
def test_layout_and_comments_do_not_count(path, one, other):
    assert fingerprints(path, [one]) == fingerprints(path, [other])


@pytest.mark.parametrize(
    ("path", "one", "other"),
    [
        ("a.py", "half = size / 2", "half = size // 2"),
        ("a.py", "join(' ')", "join('')"),
        ("a.py", "say('a # b')", "say('a # c')"),
        ("a.c", "#if A", "#if B"),
        ("a.c", "*p = 1;", "*p = 2;"),
    ],
)
def test_one_character_of_code_counts(path, one, other):
    assert fingerprints(path, [one]) != fingerprints(path, [other])


def test_an_excerpt_may_start_or_end_inside_a_comment():
    assert bare_lines("a.c", ["the end", "of one */", "run();", "/* the start", "of another"]) == [
        "",
        "",
        "run()",
        "",
        "",
    ]
