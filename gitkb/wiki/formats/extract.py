"""A document's main text as Markdown, with its title and dates."""

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from gitkb.wiki.web.dates import Dates
from gitkb.wiki.web.errors import SourceError

if TYPE_CHECKING:
    from lxml.html import HtmlElement

MAX_ELEMENTS = 200_000
_MAX_IN_A_PARAGRAPH = 10_000  # The extractor's time and memory grow with the square of this.
_SHORTEST_TEXT = 20
_NEEDS_SCRIPT = re.compile(r"(?i)(?:enable|requires?|turn on) javascript|javascript (?:is|must be|を有効)|^loading\b")
_LONGEST_STUB = 400
_REFRESH = re.compile(
    r"""(?i)\s*(?P<seconds>[0-9]{1,6})[.0-9]*+[\s;,]++(?:url\s*=\s*)?+['"]?(?P<target>[^'"#][^'"]*)"""
)
_SCRIPTED_MOVE = re.compile(r"""\blocation(?:\.replace\(|(?:\.href)? ?= ?)['"]([^'"#][^'"]{0,2000})['"]""")
_CHROME = (
    "//nav | //noscript | //script | //style | //template | //body/footer"
    " | //svg | //select | //textarea | //iframe | //video | //audio | //button[not(ancestor::h2 | ancestor::h3)]"
    " | //span[@class='katex-html'] | //span[@class='mw-editsection']"
)


@dataclass(frozen=True)
class Article:
    title: str
    text: str
    dates: Dates = field(default_factory=Dates)
    pdf_pages: int = 0


class Forwards(SourceError):
    """The page only sends its reader on, to `target`."""

    def __init__(self, name: str, target: str) -> None:
        super().__init__(f"{name} only forwards to {target[:200]}", hint="ingest that page")
        self.target = target


def looks_like_html(text: str) -> bool:
    return bool(re.search(r"<(?:!doctype html|html|head|body)[\s>]", text[:1024], re.IGNORECASE))


def from_html(html: str, name: str, *, is_all_text: bool = False) -> Article:
    """`is_all_text` is for a converted document, which has no menus or footers to leave out."""
    from gitkb.wiki.formats.bylines import page_dates
    from gitkb.wiki.formats.generators import make_plain

    tree = parse_html(html, name)
    target = _forwarded_to(tree)
    if target:
        raise Forwards(name, target)
    dates = page_dates(tree)
    make_plain(tree)
    title = _title(tree)
    text = _main_text(tree, is_all_text=is_all_text)
    prose = "\n".join(line for line in text.splitlines() if not line.startswith("#")).strip()
    if len(prose) < _SHORTEST_TEXT or (len(prose) < 200 and _NEEDS_SCRIPT.search(prose)):
        raise SourceError(
            f"{name} has no readable text: it is empty, or needs JavaScript",
            hint="save the page from a browser and ingest that file",
        )
    return Article(title, text, dates)


def parse_html(html: str, name: str) -> "HtmlElement":
    from lxml import etree
    from lxml.html import HTMLParser, document_fromstring

    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    too_large = SourceError(f"{name} is too large: the limit is {MAX_ELEMENTS:,} HTML elements")
    if html.count("<") > 2 * MAX_ELEMENTS:
        raise too_large
    try:
        tree = document_fromstring(html.encode(errors="replace"), parser=parser)
    except etree.ParserError as error:
        raise SourceError(f"{name} has no readable text: it is empty") from error
    if tree.xpath("count(//*)") > MAX_ELEMENTS:
        raise too_large
    _move_text_to_body(tree)
    return tree


def _move_text_to_body(tree: "HtmlElement") -> None:
    """HTML may leave `<body>` out, and the parser does not know that a tag such as `<main>` starts it."""
    strays = tree.xpath("head/*[self::main or self::article or self::section or self::header]")
    if strays and tree.find("body") is None:
        tree.append(tree.makeelement("body"))
    for stray in reversed(strays):
        tree.find("body").insert(0, stray)


def _forwarded_to(tree: "HtmlElement") -> str:
    """Finds where a page goes at once, or where one that says next to nothing goes by a timer or a script."""
    shown = tree.xpath("//body//text()[not(ancestor::script | ancestor::style | ancestor::nav | ancestor::footer)]")
    is_stub = sum(len(text.strip()) for text in shown) < _LONGEST_STUB
    for meta in tree.xpath("//meta[@http-equiv][not(ancestor::noscript)]"):
        refresh = _REFRESH.match(meta.get("content", "")) if meta.get("http-equiv").lower() == "refresh" else None
        if refresh and (int(refresh["seconds"]) == 0 or (is_stub and int(refresh["seconds"]) <= 30)):
            return refresh["target"].strip()
    if not is_stub:
        return ""
    # A script may move on a condition, as to a login. A page that has moved also names the target in its markup.
    markup = " ".join(tree.xpath("//a/@href | //link[@rel='canonical']/@href | //meta[@http-equiv]/@content"))
    named = set(re.split(r"[\s;]+(?:(?i:url)=)?", markup))
    targets = _SCRIPTED_MOVE.findall(" ".join(tree.xpath("//script/text()")))
    return next((target for target in targets if target in named), "")


def _title(tree: "HtmlElement") -> str:
    """Finds the heading that the page's own title repeats, which leaves out the name of the site."""
    named = tree.xpath("//meta[@property='og:title']/@content") + tree.xpath("//head/title/text()")
    titles = [" ".join(title.split()) for title in named if title.strip()]
    headings = [" ".join(heading.text_content().split()).rstrip("¶# ") for heading in tree.xpath("//h1")[:20]]
    repeated = [heading for heading in headings if heading and any(heading in title for title in titles)]
    own = [heading for heading in repeated if any(title.startswith(heading) for title in titles)]
    inside = [" ".join(heading.text_content().split()) for heading in tree.xpath("//article//h1 | //main//h1")[:1]]
    choices = [*sorted(own, key=len, reverse=True), *inside, *titles, *headings]
    return next(filter(None, choices), "").rstrip("¶ ")


def _main_text(tree: "HtmlElement", *, is_all_text: bool) -> str:
    from gitkb.wiki.formats.blocks import as_markdown, blocks_of
    from gitkb.wiki.formats.content import main_blocks

    for formula in tree.xpath("//script[starts-with(@type, 'math/tex')]"):
        formula.tag = "math"
    for element in tree.xpath(_CHROME):
        element.drop_tree()
    if tree.xpath("//p[count(.//*) > $most] | //dl[count(*) > $most]", most=_MAX_IN_A_PARAGRAPH):
        raise SourceError(f"a paragraph is too large: the limit is {_MAX_IN_A_PARAGRAPH:,} HTML elements")
    blocks = [block for body in tree.findall("body") for block in blocks_of(body)]
    return as_markdown(blocks if is_all_text else main_blocks(tree, blocks))
