"""Cuts a raw into pieces that answer by themselves: a paragraph with the code or the list that it announces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from gitkb.text.markdown import code_block
from gitkb.wiki.reading.blocks import TERM, Block, blocks
from gitkb.wiki.reading.passages import sentences

_LONGEST = 1500  # Characters of prose, and as many of what it announces.
_TOO_SHORT = 40  # As "Yes." is, or "There are two reasons."
_MAX_HEADING = 300
_MAX_ANNOUNCED = 30  # Blocks.


@dataclass(frozen=True)
class Paragraph:
    text: str  # As Markdown, on one line. For a piece of a long listing, its lines.
    headings: tuple[str, ...]  # Outermost first.
    place: int  # In its definition or else its section, from 0.
    kind: Literal["prose", "item", "row", "code"] = "prose"
    header: str = ""  # Of a row's table, or the term that it defines.
    announced: str = ""  # The code or the list that goes with it, as Markdown.


def paragraphs(markdown: str) -> Iterator[Paragraph]:
    trail: list[Block] = []
    section: list[Block] = []
    for block in [*blocks(markdown), Block("heading", "")]:
        if block.kind != "heading":
            section.append(block)
            continue
        yield from _of_section(_with_whole_terms(section), tuple(heading.text[:_MAX_HEADING] for heading in trail))
        trail = [heading for heading in trail if heading.depth < block.depth] + [block]
        section = []


def _with_whole_terms(section: list[Block]) -> list[Block]:
    """Joins the terms that share a definition, as `-n` and `--dry-run` do, and finds those set off from theirs."""
    backwards: list[Block] = []
    for block in reversed(section):
        following = backwards[-1] if backwards and block.kind == "item" and TERM.fullmatch(block.text) else None
        if following and following.kind == "term" and following.depth == block.depth:
            backwards[-1] = following._replace(text=f"{block.text}, {following.text}"[:_LONGEST])
        elif following and following.depth > block.depth:
            backwards.append(block._replace(kind="term"))
        else:
            backwards.append(block)
    return backwards[::-1]


def _of_section(section: list[Block], headings: tuple[str, ...]) -> Iterator[Paragraph]:
    # A reference often opens a section with a signature or a request, and explains it afterwards.
    if len(section) > 1 and _is_short_code(section[0]) and section[1].kind == "prose":
        section = [section[1], section[0], *section[2:]]
    term = Block("term", "")
    columns = opening = ""
    count = term_start = 0
    is_announced = False
    for index, block in enumerate(section):
        following = section[index + 1 : index + _MAX_ANNOUNCED]
        if block.depth <= term.depth:
            term, term_start = Block("term", ""), 0
        place = count - term_start
        if block.kind != "row":
            columns = ""
        if block.kind == "term":
            term, term_start = block, count
        elif block.kind == "row" and not columns:
            columns = block.text[:_LONGEST]
        elif block.kind == "row":
            if block.text.strip("|-: "):
                yield Paragraph(block.text[:_LONGEST], headings, place, "row", columns if columns.strip("| ") else "")
        elif block.kind == "code":
            if not (is_announced and _is_short_code(block)):
                yield from (Paragraph(piece, headings, place, "code", term.text) for piece in _stanzas(block.text))
        elif not opening and _leads_in(block, following):
            opening = f"{block.text} "
        else:
            kind: Literal["prose", "item"] = "item" if block.kind == "item" else "prose"
            *earlier, last = _packed(list(sentences(opening + block.text)), " ") or [""]
            yield from (Paragraph(piece, headings, place, kind, term.text) for piece in earlier)
            yield Paragraph(last, headings, place, kind, term.text, _announced(block, following))
            opening = ""
            count += 1
        is_announced = block.kind in ("prose", "item")


def _leads_in(block: Block, following: Sequence[Block]) -> bool:
    """Says whether a paragraph is too short to tell anything without the next one."""
    goes_on = bool(following) and following[0].kind == "prose" and following[0].depth == block.depth
    return goes_on and block.kind == "prose" and len(block.text.encode()) < _TOO_SHORT


def _announced(block: Block, following: Sequence[Block]) -> str:
    if not following:
        return ""
    first = following[0]
    ends_in_colon = block.text.rstrip("* ").endswith((":", "："))
    if first.kind == "code" and (ends_in_colon or _is_short_code(first)):
        return code_block(_beginning(first.text.split("\n")), first.mark)
    is_inner_list = first.kind == "item" and (block.kind == "prose" or first.depth > block.depth)
    if is_inner_list and (ends_in_colon or first.mark.startswith("1")):
        items = takewhile(lambda each: each.kind == "item" and each.depth >= first.depth, following)
        return _beginning([item.mark + item.text for item in items])
    if ends_in_colon and first.kind == "row":
        return _beginning([row.text for row in takewhile(lambda each: each.kind == "row", following)])
    return first.text[:_LONGEST] if ends_in_colon and first.kind == "prose" else ""


def _is_short_code(block: Block) -> bool:
    return block.kind == "code" and len(block.text) <= _LONGEST


def _beginning(lines: list[str]) -> str:
    first, *rest = _packed(lines, "\n")
    return f"{first}\n…" if rest else first


def _stanzas(code: str) -> list[str]:
    """Cuts a long listing at its blank lines, which leaves each setting of a sample file with its comment."""
    stanzas = code.split("\n\n") if len(code) > _LONGEST else [code]
    return [piece for stanza in stanzas if stanza.strip() for piece in _packed(stanza.split("\n"), "\n")]


def _packed(parts: list[str], joint: str) -> list[str]:
    """Joins the parts into as few pieces as the limit allows."""
    pieces: list[str] = []
    for part in parts:
        if pieces and len(pieces[-1]) + len(part) < _LONGEST:
            pieces[-1] += joint + part
        else:
            pieces += [part[start : start + _LONGEST] for start in range(0, len(part) or 1, _LONGEST)]
    return pieces
