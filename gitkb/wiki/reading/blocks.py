"""Reads the blocks of a raw's Markdown. A query reads megabytes of it, for which a full parser is too slow."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import takewhile
from textwrap import dedent
from typing import Literal, NamedTuple

_FENCE = re.compile(r"\s{0,24}(`{3,}(?!.*`)|~{3,})\s*(\S*)")
_HEADING = re.compile(r"(#{1,6}) +(.*)")
_UNDERLINE = re.compile("={3,}|-{3,}")
_PROSE_END = re.compile(r"""[\w)"`*][.:!?]\s*$|[。：|]\s*$""")
TERM = re.compile(r"\*\*[^*].{0,400}(?<![.!?。])\*\*")
_ITEM = re.compile(r"(?:> ?){0,5}(?:[-*+]|\d{1,4}[.)]) +|(?:> ?){1,5}")


class Block(NamedTuple):
    kind: Literal["heading", "prose", "item", "term", "row", "code"]
    text: str  # On one line, unless it is code.
    depth: int = 0  # A heading's level, or how far any other block is indented.
    mark: str = ""  # An item's bullet or number, or the language of code.


def blocks(markdown: str) -> Iterator[Block]:
    lines = deque([*markdown.split("\n"), ""])
    paragraph: list[str] = []
    depth, bullet = 0, ""
    margin = 0  # Of the text in the last list item, while that lasts.
    text = ""
    while lines:
        code = "" if text else _indented_code(lines, margin)  # It follows a blank line.
        if code:
            yield Block("code", code, margin)
        line = lines.popleft()
        text = " ".join(line.split())
        indent = len(line) - len(line.lstrip())
        fence = _FENCE.match(line)
        item = _ITEM.match(text)
        heading = _HEADING.match(text, item.end() if item else 0)
        is_rule = not text.strip("-=*_ ")
        if len(paragraph) == 1 and not bullet and _UNDERLINE.fullmatch(text):
            yield Block("heading", paragraph[0], 1 if text.startswith("=") else 2)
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
                margin = indent + len(bullet) if bullet else min(margin, indent)
            paragraph.append(text[item.end() :] if item else text)


def _indented_code(lines: deque[str], margin: int) -> str:
    """Takes the stanzas that are indented as code, up to one that reads as prose: plain text indents that too."""
    indents = (" " * (margin + 4), "\t" * (1 + bool(margin)))
    taken: list[str] = []
    while len(lines) > 1 and lines[0].startswith(indents):
        stanza = list(takewhile(lambda line: line.startswith(indents) and line.strip(), lines))
        if not stanza or _ITEM.match(stanza[0].strip()) or _FENCE.match(stanza[0]) or _PROSE_END.search(stanza[-1]):
            break
        taken += [lines.popleft().rstrip() for _ in stanza]
        if len(lines) > 1 and not lines[0].strip():
            taken.append(lines.popleft().strip())
    return dedent("\n".join(taken)).strip("\n")


def _code(lines: deque[str], fence: str) -> str:
    """Takes the lines up to the closing fence."""
    taken = []
    while lines:
        line = lines.popleft()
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
