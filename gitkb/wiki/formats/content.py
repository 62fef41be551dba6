"""Chooses the blocks that are a page's main text.

trafilatura knows an article from the furniture around it, but its own output drops and garbles parts of a manual. So
each block gets a number, and trafilatura is only asked which numbers it would keep.
"""

import re
import warnings
from collections.abc import Iterator
from copy import deepcopy
from itertools import takewhile
from typing import NamedTuple

from lxml.html import HtmlElement

from gitkb.text.plain import printable
from gitkb.wiki.formats.blocks import Block
from gitkb.wiki.formats.inline import HEADINGS

_IN_ARTICLE = "ancestor::*[self::article or self::main or @role='main']"
_HEADING = "*[self::h1 or self::h2 or self::h3 or self::h4 or self::h5 or self::h6]"
_NOTE = re.compile(r"(?i)note|admonition|callout|warning|caution|danger|deprecat|\btip\b|\btopic\b")
# What Sphinx, AsciiDoc, DocBook and Doxygen call the parts of a manual.
_MANUAL_PART = re.compile(
    r"(?:[duo]list|(?:itemized|ordered|variable)list|paragraph|sect\d|section(?:body)?|chapter|titlepage|toctree-wrapper"
    r"|version\w+|deprecated|(?:literal|quote|example|open|verse|line-)block|literallayout|line|content|title"
    r"|sidebarblock|textblock|memitem|memdoc)(?: |$)"
)
_FURNITURE = re.compile(
    r"(?i)(?<![a-z])(?:ads?|advert\w*|aside|author|banner|breadcrumbs?|byline|comments?|cookies?|feedback|footer|form"
    r"|menu|modal|nav\w*|newsletter|pagination|promo\w*|recommend\w*|related|shar(?:e|ing)|sidebar|social|sponsor\w*"
    r"|subscri\w*|tags|teaser|toc|toolbar|widget)(?![a-z])"
)
_NUMBER = "Ѯ{}Ѯ "
# Long enough for trafilatura to take it for prose.
_FILLER = "stands here and is a part of the text that is to be kept as it is."
_LONG_BLANK = re.compile(r"(?<!\s)\s{200,}")


class _TextNode(NamedTuple):
    element: HtmlElement
    slot: str  # "text" or "tail"

    @property
    def text(self) -> str:
        return getattr(self.element, self.slot) or ""


def main_blocks(tree: HtmlElement, blocks: list[Block]) -> list[Block]:
    """Spoils the tree."""
    _protect_content(tree)
    places = [_numbered(block, number) for number, block in enumerate(blocks)]
    kept = {number for number in _numbers_kept(tree) if number < len(blocks)}
    if not kept:
        return []
    article = _Article(blocks, places, kept)
    for number, block in enumerate(blocks):
        if number in kept:
            continue
        if block.is_verbatim:
            is_text = article.has_verbatim(number, follows_kept=number - 1 in kept)
        else:
            is_text = article.has_prose(number)
        if is_text:
            kept.add(number)
    # Text that has lost its heading would read as part of the section before.
    for number in reversed(range(len(blocks))):
        if number + 1 in kept and article.has_heading(number):
            kept.add(number)
    return [blocks[number] for number in sorted(kept)]


class _Article:
    """Tells which of the blocks that trafilatura dropped are text all the same: short ones, and those full of links."""

    def __init__(self, blocks: list[Block], places: list[HtmlElement], kept: set[int]) -> None:
        self._places = places
        self._holders = {holder for number in kept for holder in _lineage(places[number])}
        self._classes = {holder.get("class") for holder in self._holders} | {None}
        first, last = min(kept), max(kept)
        titles = [number for number in range(first + 1) if blocks[number].element.tag == "h1"]
        self._span = range(max(titles, default=first), last)
        self._region = _common_ancestor(places[first], places[last])

    def has_prose(self, number: int) -> bool:
        place = self._places[number]
        if place.tag == "h1" and number == self._span.start:
            return True
        is_near = number in self._span or (self._region.tag != "body" and self._region in _lineage(place))
        return is_near and all(map(self._looks_like_text, self._dropped_with(place)))

    def has_verbatim(self, number: int, *, follows_kept: bool) -> bool:
        place = self._places[number]
        is_near = number in self._span or follows_kept or bool(place.xpath(_IN_ARTICLE))
        return is_near and not any(element.tag in ("aside", "footer") for element in self._dropped_with(place))

    def has_heading(self, number: int) -> bool:
        place = self._places[number]
        return place.tag in HEADINGS[1:] and not any(map(_is_furniture, self._dropped_with(place)))

    def _dropped_with(self, place: HtmlElement) -> Iterator[HtmlElement]:
        return takewhile(lambda element: element not in self._holders, _lineage(place))

    def _looks_like_text(self, element: HtmlElement) -> bool:
        """A box is trusted if it has no class, or that of a box whose text was kept, or a note's or a manual's."""
        if _is_furniture(element):
            return False
        name = element.get("class")
        if element.tag not in ("div", "section") or name in self._classes:
            return True
        return bool(_NOTE.search(name) or _MANUAL_PART.match(name))


def _lineage(element: HtmlElement) -> list[HtmlElement]:
    return [element, *element.iterancestors()]


def _common_ancestor(one: HtmlElement, other: HtmlElement) -> HtmlElement:
    above = set(other.iterancestors())
    return next((element for element in one.iterancestors() if element in above), one)


def _is_furniture(element: HtmlElement) -> bool:
    if element.tag in (*HEADINGS, "dt", "p"):  # Their ids repeat their words.
        return bool(_FURNITURE.search(element.get("class", "")))
    names = [element.tag, *(element.get(name, "") for name in ("class", "id", "role"))]
    return bool(_FURNITURE.search(" ".join(names)))


def _numbered(block: Block, number: int) -> HtmlElement:
    """Writes the number into the block's text, and gives the element that stands for the block."""
    if block.is_verbatim:
        # Wrappers have class names such as "code-toolbar", which read as page furniture.
        wrapper = _outermost_wrapper(block.element)
        wrapper.clear(keep_tail=True)
        wrapper.tag, wrapper.text = "p", _NUMBER.format(number) + _FILLER
        return wrapper
    longest = max(_text_nodes(block), key=lambda node: len(node.text.strip()))
    setattr(longest.element, longest.slot, _NUMBER.format(number) + printable(longest.text))
    return block.element


def _text_nodes(block: Block) -> Iterator[_TextNode]:
    yield _TextNode(block.element, "text") if block.after is None else _TextNode(block.after, "tail")
    for child in block.children:
        for element in child.iter():
            yield _TextNode(element, "text")
            yield _TextNode(element, "tail")


def _outermost_wrapper(element: HtmlElement) -> HtmlElement:
    while True:
        parent = element.getparent()
        if parent is None or parent.tag not in ("div", "figure", "td", "tr", "tbody", "table") or len(parent) > 3:
            return element
        beside = [parent.text, *(child.tail for child in parent)]
        beside += [child.text_content() for child in parent if child is not element]
        if any(text and text.strip() for text in beside):
            return element
        element = parent


def _numbers_kept(tree: HtmlElement) -> list[int]:
    with warnings.catch_warnings(action="ignore"):  # about SOCKS support in its own downloader, which is not used
        import trafilatura
        from trafilatura.settings import Extractor

    _shorten_blanks(tree)
    options = Extractor(output_format="txt", comments=False, recall=True)
    # Below this size it gives up on structure and returns every word of the page.
    options.min_extracted_size = min(options.min_extracted_size, len(tree.text_content().strip()) // 4)
    text = trafilatura.extract(deepcopy(tree), options=options) or ""
    return [int(number) for number in re.findall(_NUMBER.format(r"(\d{1,9})").strip(), text)]


def _shorten_blanks(tree: HtmlElement) -> None:
    """The extractor's time grows with the square of a run of white space, which a browser shows as one space."""
    for element in tree.iter():
        if element.text and _LONG_BLANK.search(element.text):
            element.text = _LONG_BLANK.sub(" ", printable(element.text))
        if element.tail and _LONG_BLANK.search(element.tail):
            element.tail = _LONG_BLANK.sub(" ", printable(element.tail))


def _protect_content(tree: HtmlElement) -> None:
    _forget_section_names(tree)
    for aside in tree.xpath(f"//aside[{_IN_ARTICLE}]"):
        if _NOTE.search(" ".join(aside.get(name, "") for name in ("class", "role", "aria-label"))):
            aside.tag = "div"
            aside.attrib.clear()


def _forget_section_names(tree: HtmlElement) -> None:
    """Generators name a section after its heading, so "Authorization" would be dropped as an author's box."""
    outlines: dict[HtmlElement, list[HtmlElement]] = {}
    for section in tree.xpath(f"//*[self::section or self::div][@id][{_HEADING}][not(.//form)]"):
        if _letters(section.get("id")) == _letters(section.xpath(_HEADING)[0].text_content()):
            outlines.setdefault(section.getparent(), []).append(section)
    for parent, sections in outlines.items():
        # One or two beside an article are its comments and its related posts.
        is_outline = len(sections) > 2 or parent.xpath(f"self::*[self::section or @class='section'][{_HEADING}]")
        for section in sections:
            if is_outline or section.find("h1") is not None:
                del section.attrib["id"]


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.lower()))
