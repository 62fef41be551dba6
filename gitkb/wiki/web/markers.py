"""Takes code blocks and tables out of a page before its main text is chosen, and puts them back after."""

import re
import secrets
from dataclasses import dataclass

from lxml.html import HtmlElement

from gitkb.wiki.web.blocks import code_block, is_data_table, is_line_numbers, table_block
from gitkb.wiki.web.content import IN_ARTICLE

# Long enough for trafilatura to take a marker for prose.
_FILLER = "stands here and is a part of the text that is to be kept as it is."
_REACH = 50_000  # characters searched for the place of a block whose marker was dropped


@dataclass(frozen=True)
class Block:
    marker: str
    markdown: str
    in_article: bool
    follows: str | None  # a pattern for the last words before it; empty when that is another block


def set_aside(tree: HtmlElement) -> list[Block]:
    """Swaps each code block and table for a paragraph that holds a marker."""
    blocks: list[Block] = []
    nonce = secrets.token_hex(4)
    for cell in tree.xpath("//td[.//pre]"):
        if is_line_numbers(cell) or not cell.text_content().strip("0123456789\n "):
            cell.drop_tree()
    for element in tree.xpath("//table | //pre"):
        is_gone = tree not in element.iterancestors()
        if is_gone or (element.tag == "table" and not is_data_table(element)):
            continue
        markdown = code_block(element) if element.tag == "pre" else table_block(element)
        is_aside = bool(element.xpath("ancestor::aside | ancestor::footer"))
        in_article = bool(element.xpath(IN_ARTICLE)) and not is_aside
        marker = f"Block{nonce}x{len(blocks)}x {_FILLER}"
        blocks.append(Block(marker, markdown, in_article, None if is_aside else _words_before(element)))
        # Wrappers have class names such as "code-toolbar", which read as page furniture.
        wrapper = _outermost_wrapper(element)
        wrapper.clear(keep_tail=True)
        wrapper.tag, wrapper.text = "p", marker
    return blocks


def put_back(text: str, blocks: list[Block]) -> str:
    """A block whose marker was dropped is kept too, if it lies in the article or follows text that was kept."""
    markers = re.finditer(rf"Block\w{{8}}x\d+x {re.escape(_FILLER)}", text)
    starts = {found[0]: found.start() for found in markers}
    ahead = sorted(starts.values(), reverse=True)
    pieces, position, kept_last = [], 0, False
    for block in blocks:
        while ahead and ahead[-1] < position:
            ahead.pop()
        if (start := starts.get(block.marker, -1)) >= position:
            before = text[position:start]
            # A bullet or quote mark that led only to the marker goes with it.
            lead = before[before.rfind("\n") + 1 :]
            pieces += [before if lead.strip(" ->*.0123456789") else before.removesuffix(lead), block.markdown]
            position, kept_last = start + len(block.marker), True
            continue
        stretch = text[position : min([*ahead[-1:], position + _REACH])]
        words = re.search(rf"{block.follows}[^\w\n]*$", stretch, re.MULTILINE) if block.follows else None
        if kept_last := bool(words or block.in_article or (kept_last and block.follows == "")):
            end = position + (words.end() if words else 0)
            pieces += [text[position:end], block.markdown]
            position = end
    pieces.append(text[position:])
    return "\n\n".join(piece.strip("\n").rstrip() for piece in pieces if piece.strip())


def _words_before(element: HtmlElement) -> str | None:
    for holder in (element, *element.iterancestors()):
        for paragraph in holder.itersiblings("p", "h1", "h2", "h3", "h4", "h5", "h6", preceding=True):
            text = paragraph.text_content()[-200:]
            words = re.findall(r"[^\W_]+", text)[-4:]
            return "" if text.endswith(_FILLER) else r"[\W_]{0,9}".join(words) or None
    return None


def _outermost_wrapper(element: HtmlElement) -> HtmlElement:
    while (parent := element.getparent()).tag in ("div", "figure", "td", "tr", "tbody", "table") and len(parent) < 4:
        beside = [parent.text, *(child.tail for child in parent)]
        beside += [child.text_content() for child in parent if child is not element and child.tag != "button"]
        if any(text and text.strip() for text in beside):
            break
        element = parent
    return element
