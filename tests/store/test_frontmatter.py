import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from gitkb.store import frontmatter
from gitkb.text.plain import decode


def test_values_stay_as_typed():
    document = frontmatter.parse("---\nA: no\nb: 1.10\nc: 0123456\nd: 2026-13-45\ncontent: [12:30]\ne:\n---\nBody\n")
    assert document.meta == {"a": "no", "b": "1.10", "c": "0123456", "d": "2026-13-45", "content": ["12:30"], "e": None}
    assert (document.body, document.body_line, document.line_of("c")) == ("Body\n", 9, 4)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    saved = "\r\n--- \r\ntitle: 表示 \r\n\r\n---\r\nBody\r\n".encode(encoding)
    assert frontmatter.parse(decode(saved))[:2] == ({"title": "表示"}, "Body\n")


@pytest.mark.parametrize(
    "text, line, message",
    [
        ("---\na: 1\n", 1, "never ends"),
        ("---\na: 1\nA: 2\n---\n", 3, "appears twice"),
        ("---\na: 1\ntitle: fix: x\n---\n", 3, "not valid YAML"),
        ("---\n- a\n---\n", 2, "key: value"),
        ("---\na: 1\n--- b\n---\n", 3, "second YAML document"),
        pytest.param("---\na: 1\nb: caf\udce9\n---\n", 3, "not UTF-8", id="latin-1"),
        ("---\na: &x [1]\nb: [*x, *x]\n---\n", 3, "alias"),
        (f"---\na: {'[' * 20}{']' * 20}\n---\n", 2, "levels deep"),
        pytest.param(f"---\na: {'[' * 100_000}\n---\n", 2, "deep|depth", id="very deep"),
    ],
)
def test_errors_name_their_line(text, line, message):
    with pytest.raises(frontmatter.FrontMatterError, match=message) as raised:
        frontmatter.parse(text)
    assert raised.value.line == line


words = st.text(max_size=8) | st.sampled_from(
    ["no", "1.10", "a: b", "a #b", "---", "'", '"', "null", "[x]", "😀", "a,b"]
)


@settings(max_examples=300)
@given(words, st.lists(words, max_size=4))
def test_any_text_survives_our_reader_and_a_standard_one(text, items):
    meta = {"title": text, "list": items, "sources": [{"text": text, "more": items}]}
    page = frontmatter.render(meta, "Body\n")
    assert frontmatter.parse(page).meta == meta
    assert yaml.safe_load(page.removeprefix("---\n").partition("\n---\n")[0]) == meta


def test_editing_keeps_comments_key_order_and_line_ends():
    before = "\ufeff---\n# top\nz: 1 # why\nlessons:\n  - a\n# about a\na: no\ngone: x\n---\n  Body".replace(
        "\n", "\r\n"
    )
    after = frontmatter.edit(before.encode(), {"z": "two", "lessons": ["a", "b"], "gone": None, "new": "k"})
    expected = "\ufeff---\n# top\nz: two  # why\nlessons: [a, b]\n# about a\na: no\nnew: k\n---\n  Body"
    assert after.decode() == expected.replace("\n", "\r\n")


def test_the_body_keeps_its_white_space_and_keys_may_be_named_like_the_librarys_arguments():
    page = frontmatter.render({"content": "a", "handler": "b"}, "    code\n\n")
    assert page == "---\ncontent: a\nhandler: b\n---\n\n    code\n\n"
    assert frontmatter.parse(page)[:2] == ({"content": "a", "handler": "b"}, "\n    code\n\n")


def test_lines_are_counted_from_the_top_of_the_file():
    document = frontmatter.parse("\n\n---\na: 1\n---\nBody\n")
    assert (document.line_of("a"), document.body_line) == (4, 6)


def test_a_toml_header_gives_text_values():
    text = "+++\nTitle = 'A'\nversion = 1.10\ndraft = true\ndate = 2024-03-01\n[extra]\nn = [1]\n+++\nBody\n"
    meta = {"title": "A", "version": "1.10", "draft": "true", "date": "2024-03-01", "extra": {"n": ["1"]}}
    assert frontmatter.parse_leniently(text, toml=True)[:2] == (meta, "Body\n")


def test_a_lenient_reading_forgives_a_missing_quote():
    document = frontmatter.parse_leniently("---\ntitle: Part 1: Setup\ntags: [a]\n---\nBody\n")
    assert document[:2] == ({"title": "Part 1: Setup", "tags": ["a"]}, "Body\n")


@pytest.mark.parametrize("text", ["---\nA rule, then prose.\n---\n", "+++\nnot toml\n+++\n", "+++\na = 1\n"])
def test_a_lenient_reading_loses_no_text(text):
    assert frontmatter.parse_leniently(text, toml=True)[:2] == (None, text)
