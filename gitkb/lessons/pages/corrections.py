"""Reads a lesson as its page has it today. People correct the title, the heading or the bold line, and seldom all."""

import re
from typing import NamedTuple

from gitkb.lessons.pages.drafts import title_of
from gitkb.store.pages import Page
from gitkb.text.markdown import inline, unescaped, unfenced_lines
from gitkb.text.markup import plain_line
from gitkb.text.plain import one_line

_MIN_LIKENESS = 60  # Below this, a new title is a label for the lesson rather than a correction of it.


class Corrected(NamedTuple):
    title: str
    wordings: list[str]


def as_corrected(page: Page) -> Corrected:
    """A correction replaces every wording that was flushed, since the others say the same wrong thing."""
    if not page.sources:
        return Corrected(page.title, [])
    flushed = page.wordings[0]
    flushed_title = title_of(flushed)
    title = page.title
    heading = _first_line(r"# (.+)", page.body)
    is_left_in_body = inline(flushed_title.removesuffix("…")) in page.body
    if title == flushed_title and _is_edit_of(heading, flushed_title):
        title = unescaped(heading)

    bold = _first_line(r"\*\*(.+)\*\*", page.body)
    is_rewritten = inline(flushed.rstrip(".。")) not in page.body and not _says(bold, flushed)
    if bold and (is_rewritten or _is_edit_of(bold, flushed)):
        corrected = plain_line(bold)
        return Corrected(title_of(corrected) if title == flushed_title else title, [corrected])
    if title != flushed_title and (not is_left_in_body or _is_edit_of(title, flushed_title)):
        rest = flushed.removeprefix(flushed_title.removesuffix("…"))
        return Corrected(title, [title.removesuffix("…") + rest])
    return Corrected(title, page.wordings)


def _first_line(pattern: str, body: str) -> str:
    for _, line in unfenced_lines(body):
        found = re.fullmatch(pattern, line)
        if found:
            return one_line(found[1])
    return ""


def _says(markdown: str, text: str) -> bool:
    return markdown == inline(text) or plain_line(markdown) == plain_line(text)


def _is_edit_of(markdown: str, text: str) -> bool:
    # A project's own template may put a label before the title.
    if _says(markdown, text) or markdown.endswith(f": {inline(text)}"):
        return False
    from rapidfuzz.fuzz import ratio

    return ratio(markdown.lower(), text.lower()) >= _MIN_LIKENESS
