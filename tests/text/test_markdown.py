from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from gitkb.text.markdown import cell, code_block, inline, prose, unescaped

renderer = MarkdownIt("commonmark").enable(["table", "strikethrough"])
markup = st.lists(st.sampled_from([*"ab *_[]()<>!#&;\\|~-=:\n", "<b>", "&amp;", "---", "[a](b)"]), max_size=20).map(
    "".join
)


def kinds(markdown):
    tokens = renderer.parse(markdown)
    return {token.type for token in tokens} | {child.type for token in tokens for child in token.children or ()}


@settings(max_examples=400)
@given(markup)
def test_inline_text_renders_as_itself(text):
    tokens = renderer.parse(inline(text))
    assert kinds(inline(text)) <= {"paragraph_open", "inline", "text", "paragraph_close"}
    assert "".join(child.content for token in tokens for child in token.children or ()) == " ".join(text.split())


@given(st.text("a`\\*_<b ", max_size=20))
def test_escaping_can_be_undone(text):
    assert unescaped(inline(text)) == " ".join(text.split())


@settings(max_examples=300)
@given(markup)
def test_prose_cannot_add_headings_links_or_html(text):
    assert not kinds(prose(text)) & {"heading_open", "link_open", "image", "html_block", "html_inline", "hr"}


def test_ordinary_text_stays_readable():
    text = "Set expire_on_commit when a < b * 2, see `List[T] | <x>` and [notes]"
    assert inline(text) == text


def test_a_cell_stays_in_its_column():
    assert cell("a | b") == "a \\| b"


def test_a_code_block_cannot_be_closed_from_inside():
    assert [token.content for token in renderer.parse(code_block("```\n# title"))] == ["```\n# title\n"]
