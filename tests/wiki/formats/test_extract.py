import contextlib
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from wiki.website import html

from gitkb.wiki.formats.extract import MAX_ELEMENTS, from_html
from gitkb.wiki.web.errors import SourceError

INTRO = "The scheduler hands each job to the first idle worker, and max_retries bounds how often it tries."
OUTRO = "Workers that miss three heartbeats are taken out of the pool until they report again."
CODE = "def run(job):\n\tif job.size < 3 and not job.done:\n\n\n        return  job * 2"


def text_of(*blocks):
    return from_html(html("Scheduling", INTRO, *blocks, OUTRO), "page").text


def test_the_article_is_kept_and_the_furniture_is_not():
    article = from_html(html("Scheduling", INTRO), "page")
    assert (article.title, article.text) == ("Scheduling", f"# Scheduling\n\n{INTRO}")


@pytest.mark.parametrize(
    "markup",
    [
        '<pre><code class="language-python">{}</code></pre>',
        '<div class="code-toolbar highlight-python"><button>Copy</button><pre><span>{}</span></pre></div>',
        '<ol><li>Write the handler:<pre class="lang-python">{}</pre></li><li>Restart the pool.</li></ol>',
        '<table><tr><td class="linenos"><pre>1\n2</pre></td><td><pre class="lang-python">{}</pre></td></tr></table>',
        '<div class="tabs sidebar"><b>Python</b><pre class="lang-python">{}</pre></div>',
    ],
)
def test_code_arrives_intact_and_in_place(markup):
    text = text_of(markup.format(escape(CODE)))
    assert text.index(INTRO) < text.index(f"\n```python\n{CODE}\n```\n") < text.index(OUTRO)
    assert text.count("```") == 2


def test_a_folded_table_is_kept_on_a_page_without_an_article_element():
    folded = "<details class='sidebar'><summary>History</summary><table><tr><th>Version<tr><td>v2</table></details>"
    text = from_html(f"<html><body><div><p>{INTRO}</p>{folded}<p>{OUTRO}</p></div></body></html>", "page").text
    assert text.index(INTRO) < text.index("| v2 |") < text.index(OUTRO)


def section(title, *blocks, level=2):
    return f"<section id='{title.lower()}'><h{level}>{title}</h{level}>{''.join(blocks)}</section>"


@pytest.mark.parametrize("title", ["Authorization", "Sharing", "Comments", "Unrelated"])
def test_a_section_is_kept_whatever_it_is_called(title):
    parts = section("Use", f"<p>{INTRO}</p>" * 9), section(title, f"<p>{OUTRO}</p>")
    assert OUTRO in from_html(f"<main>{section('Guide', *parts, level=1)}</main>", "page").text


def test_an_articles_comments_and_asides_stay_out_and_its_notes_stay_in():
    remark = "<p>{} wrote a remark here that is about as long as a paragraph.</p>"
    text = text_of(
        section("Comments", remark.format("A reader")),
        f"<aside class='promo'>{remark.format('A sponsor')}</aside>",
        f"<aside class='callout'>{remark.format('The author')}</aside>",
    )
    assert [who for who in ("A reader", "A sponsor", "The author") if who in text] == ["The author"]


def test_a_sentence_that_is_mostly_links_is_kept():
    links = "<a href='/a'>ConnectionResetError</a> is now <a href='/b'>OperatingSystemError</a>."
    assert "ConnectionResetError is now OperatingSystemError." in text_of(f"<div><p>{links}</p></div>")


def test_code_whose_lines_are_elements():
    assert "```\none\n  two\nthree\n```" in text_of("<pre><div>one</div><div>  two</div>three<br></pre>")


def test_code_that_holds_a_fence_gets_a_longer_one():
    assert "````\n```sh\nls\n```\n````" in text_of("<pre>```sh\nls\n```</pre>")


def test_tables_keep_every_cell_in_its_column():
    table = """<table><caption>Plans</caption><thead><tr><th>Plan</th><th colspan=2>Limits</th></tr></thead>
      <tr><td rowspan=2>Free</td><td><code>a|b</code></td><td></td></tr>
      <tr><td>1<br>2</td><td>x &lt; y</td></tr></table>"""
    rows = ["| Plan | Limits | Limits |", "|---|---|---|", r"| Free | `a\|b` |  |", r"| Free | 1<br>2 | x \< y |"]
    assert "Plans\n\n" + "\n".join(rows) in text_of(table)


def test_a_layout_table_is_read_as_prose():
    text = from_html(
        f"<html><body><table><tr><td><p>{INTRO}</p><p>{OUTRO}</p></td></tr></table></body></html>", "x"
    ).text
    assert INTRO in text and OUTRO in text


@pytest.mark.parametrize(
    "page",
    [
        "",
        '<html><body><div id="root"></div><noscript>Scripts are off.</noscript><script>boot()</script></body></html>',
        html("App", "Please enable JavaScript to use this application."),
    ],
)
def test_an_empty_shell_is_refused(page):
    with pytest.raises(SourceError, match="no readable text"):
        from_html(page, "page")


def test_a_page_of_too_many_elements_is_refused():
    with pytest.raises(SourceError, match="too large"):
        from_html("<b></b>" * (MAX_ELEMENTS + 1), "page")
    with pytest.raises(SourceError, match="table is too large"):
        text_of("<table><tr>" + "<th colspan=100>x" * 2001 + "</table>")


TAGS = [
    "<table>",
    "</table>",
    "<tr>",
    "<td rowspan=3>",
    "<th colspan=x>",
    "<pre>",
    "</pre>",
    "<time>",
    "<div>",
    "1",
    INTRO,
]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(TAGS), max_size=14))
def test_tag_soup_never_crashes_or_leaks_a_marker(pieces):
    with contextlib.suppress(SourceError):
        assert not {"stands", "Ѯ0Ѯ"} & set(from_html("".join(pieces), "page").text.split())


@pytest.mark.parametrize(
    ("markup", "markdown"),
    [
        ("<code>pool\n  drain</code>", "`pool drain`"),
        ("<code>a</code><code>b</code> <kbd>a`b</kbd>", "`ab` `` a`b ``"),
        ("10<sup>6</sup>, 2<sup>n+1</sup>, 101<sub>2</sub>, the 1<sup>st</sup>", "10^6, 2^(n+1), 101_2, the 1st"),
        ("<code>10<sup>6</sup></code>", "`10`^6"),
        ("45<sup><a href='#note'>2</a></sup>", r"45\[2\]"),
        ("<del>40</del>25 <span style='text-decoration: line-through'>9 </span>8", "~~40~~25 ~~9~~ 8"),
        ("<span style='display:none'>007</span>7", "7"),
        ("<math><mfrac><mi>a</mi><msup><mi>b</mi><mn>2</mn></msup></mfrac></math>", r"$\frac{a}{b^{2}}$"),
        (
            "<math><semantics><mi>x</mi><annotation encoding='application/x-tex'>x_i</annotation></semantics></math>"
            "<span class='katex-html'>xi</span>",
            "$x_i$",
        ),
        ("*a* [b] &lt;c> __d__ e_f", r"\*a\* \[b\] \<c> \_\_d\_\_ e_f"),
    ],
)
def test_inline_markup_keeps_its_meaning_in_prose_and_in_tables(markup, markdown):
    text = text_of(f"<p>It is {markup} today.</p>", f"<table><tr><th>Value<tr><td>{markup}</table>")
    assert f"\nIt is {markdown} today.\n" in text and f"\n| {markdown} |\n" in text


@pytest.mark.parametrize(
    ("block", "line"),
    [
        ("<pre>{}</pre>", "<span style='user-select:none'>{number}</span>{code}\n"),
        ("<pre>{}</pre>", "<span class='line'><span class='react-line-number'>{number}</span>{code}</span>"),
        ("<pre><ol class='hljs-ln'>{}</ol></pre>", "<li><div class='hljs-ln-numbers'></div><div>{code}</div></li>\n"),
        ("<table>{}</table>", "<tr><td class='blob-num'>{number}</td><td>{code}</td></tr>"),
        ("<div><code>{}</code></div>", "{code}<br>"),
    ],
)
def test_code_keeps_its_lines_and_loses_their_numbers(block, line):
    lines = "".join(line.format(number=number, code=code) for number, code in enumerate(["if full:", "  7"], 1))
    assert "\n```\nif full:\n  7\n```\n" in text_of(block.format(lines))


def test_lists_keep_their_nesting_and_their_numbers():
    steps = "<ol start=3><li>Stop<ul><li>the pool</li></ul></li><li>Wait.<blockquote>Long.</blockquote></li></ol>"
    terms = "<dl><dt><em>--drain</em></dt><dd><p>Drains.</p><pre>pool --drain</pre><p>Then ends.</p></dd></dl>"
    text = text_of(steps, terms, "<p># 1 is no heading.</p>")
    assert "3. Stop\n   - the pool\n4. Wait.\n\n   > Long." in text
    assert "- **--drain**\n  Drains.\n\n```\npool --drain\n```\n\nThen ends.\n\n\\# 1 is" in text


def test_a_page_may_leave_out_its_body_tag():
    page = f"<!doctype html><title>Pools</title><article><p>{INTRO}</p></article><p>{OUTRO}</p>"
    assert from_html(page, "page").text.startswith(INTRO)
