"""Cuts a page into paragraphs, headings, code blocks and tables, and writes a choice of them as Markdown."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lxml.html import HtmlElement

from gitkb.wiki.formats.code import code_block, is_code_block, is_line_numbers
from gitkb.wiki.formats.inline import (
    BLOCK_TAGS,
    HEADINGS,
    as_prose,
    escaped,
    inline,
    is_struck,
    joined,
    lines_of,
    marked,
)
from gitkb.wiki.formats.tables import is_data_table, table_block

_QUOTE = "> "


@dataclass(frozen=True, eq=False)
class Container:
    """A list item, a term with its definition, or a quotation."""

    marker: str


Nesting = tuple[Container, ...]


@dataclass(frozen=True, eq=False)
class Block:
    markdown: str
    element: HtmlElement
    nesting: Nesting = ()
    is_verbatim: bool = False  # code or a table
    after: HtmlElement | None = None  # the child of `element` that its text follows
    children: Sequence[HtmlElement] = field(default_factory=tuple)  # those of `element` that lie in its text


def blocks_of(tree: HtmlElement) -> list[Block]:
    return [block for block in _Cutter(tree).cut(tree, ()) if block.markdown]


class _Cutter:
    def __init__(self, tree: HtmlElement) -> None:
        self._breaks: set[HtmlElement] = set()  # the elements that end a paragraph
        for element in tree.iter(*BLOCK_TAGS, "code"):
            if element.tag == "code" and not is_code_block(element):
                continue
            while element is not None and element not in self._breaks:
                self._breaks.add(element)
                element = element.getparent()

    def cut(self, element: HtmlElement, nesting: Nesting) -> Iterator[Block]:
        if is_code_block(element):
            yield Block(code_block(element), element, nesting, is_verbatim=True)
        elif element.tag == "table" and is_data_table(element):
            yield Block(table_block(element), element, nesting, is_verbatim=True)
        elif element.tag in HEADINGS and not element.xpath(".//p | .//pre | .//table"):
            words = " ".join(lines_of(inline(element)))
            yield Block(words and f"{'#' * int(element.tag[1])} {words}", element, children=list(element))
        elif not is_line_numbers(element):
            yield from self._contents(element, nesting)

    def _contents(self, element: HtmlElement, nesting: Nesting) -> Iterator[Block]:
        after: HtmlElement | None = None
        children: list[HtmlElement] = []
        for child, inner in _with_nesting(element, nesting):
            if child not in self._breaks:
                children.append(child)
                continue
            yield Block(_paragraph(element, after, children), element, nesting, after=after, children=children)
            yield from self.cut(child, inner)
            after, children = child, []
        yield Block(_paragraph(element, after, children), element, nesting, after=after, children=children)


def _with_nesting(element: HtmlElement, nesting: Nesting) -> Iterator[tuple[HtmlElement, Nesting]]:
    number = _number(element.get("start"), 1)
    in_term = nesting
    for child in element:
        if child.tag == "li":
            number = _number(child.get("value"), number)
            yield child, (*nesting, Container(f"{number}. " if element.tag == "ol" else "- "))
            number += 1
        elif child.tag == "dt":
            in_term = (*nesting, Container("- "))
            yield child, in_term
        elif child.tag == "blockquote":
            yield child, (*nesting, Container(_QUOTE))
        else:
            yield child, in_term


def _number(attribute: str | None, default: int) -> int:
    return int(attribute) if attribute and re.fullmatch(r"[0-9]{1,6}", attribute) else default


def _paragraph(element: HtmlElement, after: HtmlElement | None, children: list[HtmlElement]) -> str:
    pieces = [escaped(element.text if after is None else after.tail)]
    for child in children:
        pieces += [inline(child), escaped(child.tail)]
    lines = lines_of(joined(pieces))
    if lines and element.tag == "dt":
        # In bold, a term can be told from the first words of its definition.
        lines = [marked(_without_emphasis(line), "**") for line in lines]
    if lines and any(map(is_struck, (element, *element.iterancestors()))):
        lines = [marked(line, "~~") for line in lines]
    return "\n".join(map(as_prose, lines))


def _without_emphasis(line: str) -> str:
    return re.sub(r"(\\.|(`++).*?\2)|\*", lambda found: found[1] or "", line)


def as_markdown(blocks: Sequence[Block]) -> str:
    """Code and tables start at the margin, so that they stay as they were. That ends the lists around them."""
    pieces: list[str] = []
    indents: dict[Container, str] = {}
    previous: Block | None = None
    for block in blocks:
        if previous:
            pieces.append(_gap(previous, block, indents))
        if block.is_verbatim:
            pieces.append(block.markdown)
            indents.update({container: "" for container in block.nesting if container.marker != _QUOTE})
        else:
            lines = [_margin(block.nesting, indents) + line for line in block.markdown.split("\n")]
            pieces.append("\n".join(lines))
        previous = block
    return "".join(pieces)


def _margin(nesting: Nesting, indents: dict[Container, str]) -> str:
    margin = ""
    for container in nesting:
        margin += indents.get(container, container.marker)
        indents.setdefault(container, _QUOTE if container.marker == _QUOTE else " " * len(container.marker))
    return margin


def _gap(previous: Block, block: Block, indents: dict[Container, str]) -> str:
    if previous.is_verbatim or block.is_verbatim or not previous.nesting or not block.nesting:
        return "\n\n"
    innermost = block.nesting[-1]
    starts_an_item = innermost not in indents and innermost.marker != _QUOTE
    if starts_an_item or previous.element.tag == "dt":
        return "\n"
    shared = [indents[container] for container in block.nesting if container in previous.nesting]
    return f"\n{''.join(shared).rstrip()}\n"
