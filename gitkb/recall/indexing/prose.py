"""Reduces a page's Markdown to the plain text that is worth searching."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from gitkb.bundled import bundled
from gitkb.store.config import TYPES
from gitkb.store.pages import TABLE_ROWS, Page
from gitkb.text.markdown import fenced_blocks
from gitkb.text.markup import plain_line
from gitkb.text.plain import one_line, printable, shorten
from gitkb.text.secrets import redact

_OPENING_LENGTH = 400
_OPENING_LINES = 20
# Quote marks, a bullet, a check box, and the words that the templates put before a file's name.
_BLOCK_MARK = re.compile(r"\s*(?:>\s?)*(?:[-*+] (?:\[[ xX]\] )?)?(?:When changing (?=`)|Added to (?=`))?")


class PlainText(NamedTuple):
    body: str  # Without markup, or what every page says.
    opening: str  # Its first prose, on one line.


class _Line(NamedTuple):
    number: int
    text: str
    is_prose: bool = False


def plain_text(page: Page) -> PlainText:
    """Gives the page's text with its secrets redacted."""
    markdown = redact(printable(page.body)).split("\n")
    lines = list(_searchable_lines(markdown, page))
    body = "\n".join(line.text for line in lines)
    opening = _opening(markdown, [line for line in lines if line.is_prose])
    return PlainText(body, shorten(one_line(opening), _OPENING_LENGTH))


def _searchable_lines(markdown: Sequence[str], page: Page) -> Iterator[_Line]:
    fences: set[int] = set()
    fenced: set[int] = set()
    for block in fenced_blocks(markdown):
        fences.update((block[0], block[-1]))
        fenced.update(block)
    for number, line in enumerate(markdown):
        is_blank_or_rule = not line.strip(" \t-|:=*_")
        if number in fences or is_blank_or_rule:
            continue
        if number in fenced:
            yield _Line(number, line.strip())
        elif line.startswith("|"):
            cells = _searchable_cells(line, page)
            if cells is not None:
                yield _Line(number, " | ".join(cells))
        elif line.startswith("#"):
            heading = plain_line(line.lstrip("#"))
            if not heading.endswith(page.title) and heading not in _template_headings():
                yield _Line(number, heading)
        elif line != "Also written as:":
            unmarked = _BLOCK_MARK.sub("", line, count=1)
            yield _Line(number, plain_line(unmarked), is_prose=True)


def _searchable_cells(row: str, page: Page) -> list[str] | None:
    """Gives None for a row of the metadata table that only repeats the front matter."""
    cells = [plain_line(cell) for cell in row.strip().strip("|").split("|")]
    label = cells[0].lower()
    values = cells[1:]
    if label in ("keywords", "source") and values != [", ".join(page.keywords)]:
        return values
    if label in TABLE_ROWS or cells == ["Field", "Value"]:
        return None
    return cells


def _opening(markdown: Sequence[str], prose: Sequence[_Line]) -> str:
    """Gives the first prose, up to the next heading."""
    if not prose:
        return ""
    start = _opening_start(markdown, prose)
    end = min(start + _OPENING_LINES, len(markdown))
    for number in range(start, end):
        if markdown[number].startswith("##"):
            end = number
            break
    return " ".join(line.text for line in prose if start <= line.number < end)


def _opening_start(markdown: Sequence[str], prose: Sequence[_Line]) -> int:
    """Passes over a quoted note, or one above an SDD page's metadata, unless there is nothing else."""
    metadata_headings = (number for number, line in enumerate(markdown) if line.strip().lower() == "## metadata")
    metadata_start = next(metadata_headings, 0)
    for line in prose:
        is_quoted = markdown[line.number].startswith(">")
        if line.number >= metadata_start and not is_quoted:
            return line.number
    return prose[0].number


@cache
def _template_headings() -> frozenset[str]:
    headings: set[str] = set()
    for kind in TYPES:
        template = bundled(f"templates/{kind}.md")
        if template.exists():
            headings.update(re.findall(r"(?m)^##+ (.+)", template.read_text("utf-8")))
    return frozenset(headings)
