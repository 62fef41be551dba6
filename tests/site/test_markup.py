import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from gitkb.site.markup import MAX_RENDERED, Renderer
from gitkb.site.model import Article, Cited
from gitkb.site.trimming import split_off_metadata, trimmed
from gitkb.text.markdown import inline

PIECES = [
    *(
        "<script>",
        "<img src=x onerror=y>",
        "<!--",
        '"',
        "'",
        "&lt;",
        "\\",
        "`",
        "```py\n",
        "*",
        "|",
        "|-|\n",
        "\n",
        " ",
    ),
    *("[a](", "![a](", ")", "[a]: ", "[a]", "[[", "]]", "[[here|<b>]]", "(source: raw/a.md)", "- [ ] ", "# ", "<", ">"),
    *("javascript:go()", "JaVa\tScript:", "data:text/html,x", "//host.test/", "https://host.test/", "here.md", "語"),
    "## Metadata\n",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


def rendered(markdown):
    cited = [Cited("raw/a.md", "A", "", "")]
    article = Article("wiki/here.html", "here", "wiki", "", "<i>Here</i>", "", markdown, "w/here.md", "", cited=cited)
    return html.fragment_fromstring(Renderer([article]).html(article), create_parent="div")


@given(TEXTS)
def test_no_text_makes_html_that_runs_or_loads_anything(text):
    for element in rendered(text).iter():
        assert element.tag not in ("script", "img", "b", "i", "h1") and isinstance(element.tag, str)
        assert set(element.attrib) <= {"href", "class", "title", "aria-label", "type", "disabled"}
        assert element.get("href", "#cited-").startswith(("https://", "../wiki/here.html", "#cited-"))


@given(TEXTS.filter(lambda text: "`" not in text and "source" not in text))
def test_a_lesson_reads_as_it_was_written(text):
    assert rendered(inline(text)).text_content().split() == text.split()


@given(TEXTS)
def test_trimming_only_takes_lines_away(text):
    lines = iter(text.split("\n"))
    assert all(line in lines for line in trimmed(split_off_metadata(text)[0]).split("\n") if line)


@pytest.mark.parametrize(
    "url",
    ["javascript:go()", "&#106;avascript:go()", "data:image/png;base64,AA", "file:///notes", "//host.test", "app:x"],
)
def test_a_link_with_an_unsafe_scheme_is_dead(url):
    document = rendered(f"[press]({url}) <{url}> ![picture]({url})")
    assert "press" in document.text_content() and document.xpath("//a | //img") == []


def test_a_remote_image_becomes_a_link():
    (link,) = rendered("![the graph](https://host.test/a.png)").xpath("//a | //img")
    assert (link.tag, link.get("href"), link.text) == ("a", "https://host.test/a.png", "Image: the graph")


def test_a_bare_url_is_a_link_without_the_full_stop():
    assert rendered("Read https://host.test/a?b=1&c=2.").xpath("//a/@href") == ["https://host.test/a?b=1&c=2"]


def test_a_url_over_the_limit_is_dead():
    assert rendered(f"[a](https://host.test/{'a' * 2000})").xpath("//a") == []


def test_citations_work_in_japanese_and_in_tables_but_not_in_code():
    text = "主張（出典: raw/a.md）\n\n| Source |\n|---|\n| raw/a.md |\n\n`(source: raw/a.md)` (source\\: raw/a.md)"
    assert rendered(text).xpath("//a/@href") == ["#cited-1", "#cited-1"]


def test_a_checklist_has_boxes():
    boxes = rendered("- [x] done\n- [ ] open\n- [a] neither").xpath("//input")
    assert [box.checked for box in boxes] == [True, False]


@pytest.mark.parametrize(
    ("lines", "language", "coloured"), [(1, "py", True), (1, "nonesuch", False), (999, "py", False)]
)
def test_code_is_coloured_when_its_language_is_known_and_it_is_short(lines, language, coloured):
    code = "if a < b: pass\n" * lines
    document = rendered(f"```{language}\n{code}```")
    assert (document.find(".//code").text_content(), bool(document.xpath("//span"))) == (code, coloured)


def test_a_page_over_the_limit_is_shown_whole_as_plain_text():
    text = "<b>*a*" + "![" * MAX_RENDERED
    assert [(element.tag, element.text) for element in rendered(text)] == [("pre", text)]
