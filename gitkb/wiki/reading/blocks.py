"""Reads the blocks of a raw's Markdown. A query reads megabytes of it, for which a full parser is too slow."""

import re
from collections.abc import Iterator
from textwrap import dedent
from typing import Literal, NamedTuple

_FENCE = re.compile(r"\s{0,24}(`{3,}(?!.*`)|~{3,})\s*(\S*)")
_HEADING = re.compile(r"(#{1,6}) +(.*)")
TERM = re.compile(r"\*\*[^*].{0,400}(?<![.!?。])\*\*")
_ITEM = re.compile(r"(?:> ?){0,5}(?:[-*+]|\d{1,4}[.)]) +|(?:> ?){1,5}")


class Block(NamedTuple):
    kind: Literal["heading", "prose", "item", "term", "row", "code"]
    text: str  # On one line, unless it is code.
    depth: int = 0  # A heading's level, or how far any other block is indented.
    mark: str = ""  # An item's bullet or number, or the language of code.


def blocks(markdown: str) -> Iterator[Block]:
    lines = iter([*markdown.split("\n"), ""])
    paragraph: list[str] = []
    depth, bullet = 0, ""
    for line in lines:
        text = " ".join(line.split())
        indent = len(line) - len(line.lstrip())
        fence = _FENCE.match(line)
        item = _ITEM.match(text)
        heading = _HEADING.match(text, item.end() if item else 0)
        is_rule = not text.strip("-=*_ ")
        if paragraph and text.startswith("===") and is_rule:
            yield Block("heading", " ".join(paragraph), 1)
            paragraph = []
        elif paragraph and (is_rule or fence or heading or item or text.startswith("|")):
            yield from _joined(paragraph, depth, bullet)
            paragraph = []
        if fence:
            yield Block("code", _code(lines, fence[1]), indent, fence[2])
        elif heading:
            yield Block("heading", heading[2].strip("#* "), len(heading[1]))
        elif text.startswith("|"):
            yield Block("row", text, indent)
        elif not is_rule:
            if not paragraph:
                depth, bullet = indent, item[0] if item else ""
            paragraph.append(text[item.end() :] if item else text)


def _code(lines: Iterator[str], fence: str) -> str:
    """Takes the lines up to the closing fence."""
    taken = []
    for line in lines:
        text = line.strip()
        if text.startswith(fence) and not text.strip(fence[0]):
            break
        taken.append(line.rstrip())
    return dedent("\n".join(taken)).strip("\n")


def _joined(lines: list[str], depth: int, bullet: str) -> Iterator[Block]:
    is_definition = bullet and TERM.fullmatch(lines[0]) and len(lines) > 1 and not lines[1][:1].islower()
    if is_definition:
        yield Block("term", lines[0], depth)
        yield Block("prose", " ".join(lines[1:]), depth + len(bullet))
    else:
        yield Block("item" if bullet else "prose", " ".join(lines), depth, bullet)
