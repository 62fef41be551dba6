import pytest
from wiki.formats.test_extract import INTRO, OUTRO, text_of

from gitkb.wiki.formats.extract import from_html

NEXT = "<a href='b.html' accesskey='n' rel='next'>Draining the pool</a>"


@pytest.mark.parametrize(
    "control",
    [
        f"<div class='navfooter'><table><tr><th>Pools<tr><td>{NEXT}<td>Home</table></div>",
        f"<div class='header'><p>Next: {NEXT}</p></div>",
        "<table class='header'><tr><td>[<a href='b.html' title='Next section'> &gt; </a>]<td>&nbsp;</table>",
        "<a class='src rightside' href='lib.rs.html'>Source</a><a href='#method.new'>§</a>",
    ],
)
def test_controls_are_left_out(control):
    assert text_of(control) == text_of()


@pytest.mark.parametrize(
    "control", ["<a class='headerlink' href='#p'>\uf0c1</a>", "<button>Copy path</button>", "<a href='#p'>◆&nbsp;</a>"]
)
def test_a_title_holds_no_control(control):
    page = f"<title>Pools - Heron</title><main><h1>Pools{control}</h1><p>{INTRO}</p></main>"
    assert from_html(page, "page").title == "Pools"


@pytest.mark.parametrize(
    ("markup", "markdown"),
    [
        (
            "<div class='fragment'><div class='line'><span class='lineno'>1</span>if (full)</div>\n"
            "<div class='line'>&#160; drain();</div>\n<div class='ttc'><div>Drains the pool.</div></div></div>",
            "```\nif (full)\n  drain();\n```",
        ),
        (
            "<table class='memname'><tr><td>int drain<td>(<td>int<td>a,<tr><td><td><td>int<td>b<td>)</table>",
            "```\nint drain(int a, int b)\n```",
        ),
        (
            "<table class='memberdecls'><tr><td>int&#160;<td><a href='#size'>size</a><tr><td><td>Counts jobs.</table>",
            "int size\n\nCounts jobs.",
        ),
        (
            "<div class='summary-table two-column-summary'><div class='table-header'>Method</div>"
            "<div class='table-header'>Does</div><div><a href='#d'>drain</a></div><div>Drains.</div></div>",
            "| Method | Does |\n|---|---|\n| drain | Drains. |",
        ),
        (
            "<ul class='member-list'><li><div class='member-signature'>void&nbsp;drain()</div></li></ul>",
            "```\nvoid drain()\n```",
        ),
        (
            "<table><tr><th>Default<td>45<tr><th>Unit<td>seconds</table>",
            "|  |  |\n|---|---|\n| Default | 45 |\n| Unit | seconds |",
        ),
        ("<p>ジョブを\n   戻します。 Heron\nは 止まりません。</p>", "ジョブを戻します。 Heron は 止まりません。"),
    ],
)
def test_markup_is_read_as_it_shows(markup, markdown):
    assert text_of(markup) == f"# Scheduling\n\n{INTRO}\n\n{markdown}\n\n{OUTRO}"


def test_a_method_keeps_its_signature_and_its_deprecation():
    signature = "<section class='method'><h4>fn <a href='#drain'>drain</a>()</h4></section>"
    note = "<span class='item-info'><div class='stab deprecated'><span>Deprecated</span></div></span>"
    text = text_of(f"<details><summary>{signature}{note}</summary><div><p>It drains the pool.</p></div></details>")
    assert "#### fn drain()\n\nDeprecated\n\nIt drains the pool." in text


@pytest.mark.parametrize("name", ["textblock", "sidebarblock"])
def test_a_manuals_box_is_kept_though_it_is_mostly_links(name):
    box = f"<div class='{name}'><p>Use <a href='a.html'>PoolBuilder</a> and <a href='b.html'>LeaseKeeper</a>.</p></div>"
    assert "Use PoolBuilder and LeaseKeeper." in text_of(box)
