"""A document's main text as Markdown, with its title and dates."""

import re
import warnings
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from gitkb.text.plain import printable
from gitkb.wiki.web.dates import Dates
from gitkb.wiki.web.errors import SourceError

if TYPE_CHECKING:
    from lxml.html import HtmlElement

MAX_ELEMENTS = 200_000
_MAX_IN_A_PARAGRAPH = 10_000  # The extractor's time and memory grow with the square of this.
_SHORTEST_TEXT = 20
_NEEDS_SCRIPT = re.compile(r"(?i)(?:enable|requires?|turn on) javascript|javascript (?:is|must be|を有効)|^loading\b")
_LONG_BLANK = re.compile(r"(?<!\s)\s{200,}")
_CHROME = (
    "//nav | //noscript | //script | //style | //template | //body/footer"
    " | //a[@class='headerlink' or ((.='#' or .='¶') and starts-with(@href, '#'))]"
)


@dataclass(frozen=True)
class Article:
    title: str
    text: str
    dates: Dates = field(default_factory=Dates)


def looks_like_html(text: str) -> bool:
    return bool(re.search(r"<(?:!doctype html|html|head|body)[\s>]", text[:1024], re.IGNORECASE))


def from_html(html: str, name: str) -> Article:
    from gitkb.wiki.web.bylines import page_dates

    tree = parse_html(html, name)
    dates, title = page_dates(tree), _title(tree)
    text = _main_text(tree)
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
    return tree


def _title(tree: "HtmlElement") -> str:
    """The heading that the page's own title repeats, which leaves out the name of the site."""
    named = tree.xpath("//meta[@property='og:title']/@content") + tree.xpath("//head/title/text()")
    titles = [" ".join(title.split()) for title in named if title.strip()]
    headings = [" ".join(heading.text_content().split()).rstrip("¶# ") for heading in tree.xpath("//h1")[:20]]
    repeated = [heading for heading in headings if heading and any(heading in title for title in titles)]
    own = [heading for heading in repeated if any(title.startswith(heading) for title in titles)]
    inside = [" ".join(heading.text_content().split()) for heading in tree.xpath("//article//h1 | //main//h1")[:1]]
    choices = [*sorted(own, key=len, reverse=True), *inside, *titles, *headings]
    return next(filter(None, choices), "").rstrip("¶ ")


def _main_text(tree: "HtmlElement") -> str:
    from gitkb.wiki.web.content import protect_content
    from gitkb.wiki.web.markers import put_back, set_aside

    with warnings.catch_warnings(action="ignore"):  # about SOCKS support in its own downloader, which is not used
        import trafilatura
        from trafilatura.settings import Extractor

    for element in tree.xpath(_CHROME):
        element.drop_tree()
    protect_content(tree)
    blocks = set_aside(tree)
    if tree.xpath("//p[count(.//*) > $most] | //dl[count(*) > $most]", most=_MAX_IN_A_PARAGRAPH):
        raise SourceError(f"a paragraph is too large: the limit is {_MAX_IN_A_PARAGRAPH:,} HTML elements")
    _shorten_blanks(tree)
    options = Extractor(output_format="markdown", formatting=True, comments=False, recall=True)
    # Below this size it gives up on structure and returns every word of the page.
    options.min_extracted_size = min(options.min_extracted_size, len(tree.text_content().strip()) // 4)
    text = trafilatura.extract(tree, options=options) or ""
    # An underscore inside a word is no emphasis, and people search for the word.
    text = re.sub(r"(?<=[^\W_])\\_(?=[^\W_])", "_", text)
    return put_back(text, blocks)


def _shorten_blanks(tree: "HtmlElement") -> None:
    """The extractor's time grows with the square of a run of white space, which a browser shows as one space."""
    for element in tree.iter():
        if element.text and _LONG_BLANK.search(element.text):
            element.text = _LONG_BLANK.sub(" ", printable(element.text))
        if element.tail and _LONG_BLANK.search(element.tail):
            element.tail = _LONG_BLANK.sub(" ", printable(element.tail))
