"""Rewrites the markup of documentation generators, whose meaning lies in their style sheets, as plain HTML."""

from lxml.html import Element, HtmlElement

from gitkb.text.plain import printable
from gitkb.wiki.formats.code import code_text

_PERMALINK_SIGNS = "#¶§◆🔗\N{NO-BREAK SPACE} "


def _with_class(tag: str, *names: str) -> str:
    tests = (f"contains(concat(' ', @class, ' '), ' {name} ')" for name in names)
    return f"{tag}[@class][{' or '.join(tests)}]"


_CONTROLS = " | ".join(
    (
        "//h1//button",
        "//a[@class='headerlink']",
        # DocBook's and Texinfo's bars of links to the next and the previous page
        "//div[@class='navheader' or @class='navfooter']",
        "//div[@class='header' or @class='nav-panel'][count(*) = 1]"
        "[p/a[@accesskey or @rel='index' or @rel='contents']]",
        "//table[@class='header' or @class='nav-panel'][.//td[starts-with(., '[')]/a[@title]]",
        # Doxygen's banner, tooltips and footer
        "//div[@id='titlearea' or @id='MSearchSelectWindow'] | //div[@class='ttc'] | //address[@class='footer']",
        # rustdoc's links to the source, and its toggle
        f"//{_with_class('a', 'src', 'srclink')}[.='Source' or .='source'] | //summary[@class='hideme']",
    )
)
_CODE = "//div[@class='fragment'][div[@class='line']] | //div[@class='member-signature' or @class='type-signature']"
_JAVADOC_LISTS = "//ul[@class='summary-list' or @class='details-list' or @class='member-list']"


def make_plain(tree: HtmlElement) -> None:
    for link in tree.xpath("//a[starts-with(@href, '#')]"):
        words = link.text_content()
        if words.strip() and not words.strip(_PERMALINK_SIGNS) and not link.xpath("ancestor::pre | ancestor::code"):
            link.drop_tree()
    for control in tree.xpath(_CONTROLS):
        control.drop_tree()
    for code in tree.xpath(_CODE):
        _become(code, "pre", code_text(code).replace("\N{NO-BREAK SPACE}", " "))
    for title in tree.xpath("//div[@class='headertitle']/div[@class='title']"):
        title.tag = "h1"
    for signature in tree.xpath("//table[@class='memname']"):
        _doxygen_signature(signature)
    for row in tree.xpath("//table[@class='memberdecls']//tr[not(.//h2)]"):
        _doxygen_member(row)
    for layout in tree.xpath(f"{_JAVADOC_LISTS} | {_JAVADOC_LISTS}/li"):
        layout.tag = "div"
        layout.attrib.clear()
    for grid in tree.xpath(f"//{_with_class('div', 'summary-table')}"):
        _javadoc_table(grid)


def _doxygen_signature(table: HtmlElement) -> None:
    """Joins a signature that has a cell for each type, name and bracket."""
    words = " ".join(" ".join(cell.text_content() for cell in table.iter("td")).split())
    _become(table, "pre", words.replace(" ( ", "(").replace(" )", ")"))


def _doxygen_member(row: HtmlElement) -> None:
    """Keeps a member's type in one paragraph with its name."""
    _become(row, "p", " ".join(" ".join(cell.text_content() for cell in row).split()).removesuffix(" More..."))


def _javadoc_table(grid: HtmlElement) -> None:
    """The cells of such a table follow each other, and only the number of headers tells where a row ends."""
    cells = list(grid)
    width = len(grid.xpath(_with_class("div", "table-header")))
    if not width:
        return
    grid.tag = "table"
    for start in range(0, len(cells), width):
        row = Element("tr")
        grid.append(row)
        for cell in cells[start : start + width]:
            cell.tag = "td" if start else "th"
            row.append(cell)


def _become(element: HtmlElement, tag: str, text: str) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = tag, printable(text)
