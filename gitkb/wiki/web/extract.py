"""A document's main text as Markdown, with its title and dates."""

import re
import secrets
import warnings
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from gitkb.wiki.web.dates import Dates
from gitkb.wiki.web.errors import SourceError

if TYPE_CHECKING:
    from lxml.html import HtmlElement

MAX_ELEMENTS = 200_000
_SHORTEST_TEXT = 20
_NEEDS_SCRIPT = re.compile(r"(?i)(?:enable|requires?|turn on) javascript|javascript (?:is|must be|を有効)|^loading\b")
_CHROME = "//nav | //noscript | //script | //style | //template | //body/footer | //a[@class='headerlink']"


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
    if html.count("<") > 2 * MAX_ELEMENTS:
        raise SourceError(f"{name} is too large: the limit is {MAX_ELEMENTS:,} HTML elements")
    try:
        return document_fromstring(html.encode(errors="replace"), parser=parser)
    except etree.ParserError as error:
        raise SourceError(f"{name} has no readable text: it is empty") from error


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
    with warnings.catch_warnings(action="ignore"):  # about SOCKS support in its own downloader, which is not used
        import trafilatura
        from trafilatura.settings import Extractor

    for element in tree.xpath(_CHROME):
        element.drop_tree()
    blocks = _set_aside(tree)
    options = Extractor(output_format="markdown", formatting=True, comments=False, recall=True)
    # Below this size it gives up on structure and returns every word of the page.
    options.min_extracted_size = min(options.min_extracted_size, len(tree.text_content().strip()) // 4)
    text = trafilatura.extract(tree, options=options) or ""
    # An underscore inside a word is no emphasis, and people search for the word.
    text = re.sub(r"(?<=[^\W_])\\_(?=[^\W_])", "_", text)
    return _put_back(text, blocks)


@dataclass(frozen=True)
class _Block:
    marker: str
    markdown: str
    in_article: bool
    follows: str  # the last words before it, which place it if trafilatura drops the marker


def _set_aside(tree: "HtmlElement") -> list[_Block]:
    """Swaps each code block and table for a paragraph that holds a marker."""
    from gitkb.wiki.web.blocks import code_block, is_data_table, is_line_numbers, table_block

    blocks: list[_Block] = []
    nonce = secrets.token_hex(4)
    for cell in tree.xpath("//td[.//pre]"):
        if is_line_numbers(cell) or not cell.text_content().strip("0123456789\n "):
            cell.drop_tree()
    for element in tree.xpath("//table | //pre"):
        is_gone = tree not in element.iterancestors()
        if is_gone or (element.tag == "table" and not is_data_table(element)):
            continue
        markdown = code_block(element) if element.tag == "pre" else table_block(element)
        in_article = bool(element.xpath("ancestor::article | ancestor::main")) and not element.xpath("ancestor::aside")
        marker = f"Block{nonce}x{len(blocks)}x stands here and is a part of the text that is to be kept as it is."
        blocks.append(_Block(marker, markdown, in_article, _words_before(element)))
        # Wrappers have class names such as "code-toolbar", which read as page furniture.
        wrapper = _outermost_wrapper(element)
        wrapper.clear(keep_tail=True)
        wrapper.tag, wrapper.text = "p", marker
    return blocks


def _words_before(element: "HtmlElement") -> str:
    for holder in (element, *element.iterancestors()):
        for paragraph in holder.itersiblings("p", "h1", "h2", "h3", "h4", preceding=True):
            return " ".join(paragraph.text_content().split()[-4:])
    return ""


def _outermost_wrapper(element: "HtmlElement") -> "HtmlElement":
    while (parent := element.getparent()).tag in ("div", "figure", "td", "tr", "tbody", "table") and len(parent) < 4:
        beside = [parent.text, *(child.tail for child in parent)]
        beside += [child.text_content() for child in parent if child is not element and child.tag != "button"]
        if any(text and text.strip() for text in beside):
            break
        element = parent
    return element


def _put_back(text: str, blocks: list[_Block]) -> str:
    pieces, position = [], 0
    for block in blocks:
        start = text.find(block.marker, position)
        if start >= 0:
            before = text[position:start]
            # A bullet or quote mark that led only to the marker goes with it.
            lead = before[before.rfind("\n") + 1 :]
            pieces += [before if lead.strip(" ->*.0123456789") else before.removesuffix(lead), block.markdown]
            position = start + len(block.marker)
        elif block.in_article:
            words = text.find(block.follows, position)
            end = position if words < 0 else f"{text}\n".index("\n", words)
            pieces += [text[position:end], block.markdown]
            position = end
    pieces.append(text[position:])
    return "\n\n".join(piece.strip("\n").rstrip() for piece in pieces if piece.strip())
