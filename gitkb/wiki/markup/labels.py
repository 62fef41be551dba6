"""Turns bare citations and links into ones that Obsidian follows and shows by title.

`(source: raw/a.md)` becomes `(source: [[raw/a.md#Page 3|Title, p. 3]])`, and `[[slug]]` becomes `[[slug|Title]]`.
Code writes the bare forms, and each new line gets its labels when the page is saved.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from gitkb.text.plain import one_line, shorten
from gitkb.wiki.markup.claims import RAW_PATH, citations, lines_by_section

PAGE_HEADING = "Page {}"  # In the raw of a PDF. A stored format.
_MAX_LABEL = 80
# What would end the link or the citation around it, or start markup inside it.
_UNSAFE = re.compile(r"[\[\]|()（）“”`*<>\\^~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|(?<=raw)/")
_BARE = re.compile(
    r"(?P<kept>\\.|“.*?”(?= ?[(（|])|(?P<ticks>`++).+?(?P=ticks))"
    rf"|(?:(?<=\(source: )|(?<=（出典: )|(?<=\| ))(?P<raw>{RAW_PATH})(?=[)）]| \|)"
    r"|\[\[(?P<slug>[\w.-]{1,300})\]\]"
)
_LABELLED = re.compile(r"\[\[([^\[\]|#\\]{1,300})(?:#Page \d+)?\\?\|[^\[\]]*\]\]")


class Place(NamedTuple):
    title: str
    page: int = 0  # of a PDF


def label(title: str) -> str:
    return shorten(one_line(_UNSAFE.sub(" ", title)), _MAX_LABEL)


def link(target: str, title: str, bar: str = "|") -> str:
    shown = label(title)
    return f"[[{target}{bar}{shown}]]" if shown and shown != target else f"[[{target}]]"


def without_labels(text: str) -> str:
    """Gives the bare forms back, so that a line can be compared with one that is about to be written."""
    return _LABELLED.sub(lambda found: found[1] if found[1].startswith("raw/") else f"[[{found[1]}]]", text)


def with_labels(
    body: str, old_body: str, title_of: Callable[[str], str], place_of: Callable[[str, str], Place | None]
) -> str:
    """Labels the lines that `old_body` lacks. `title_of` takes a slug, and `place_of` a raw and a quote."""
    old_lines = set(old_body.split("\n"))
    lines = body.split("\n")
    for number, _, line in lines_by_section(body):
        if line not in old_lines:
            lines[number] = _labelled(line, title_of, place_of)
    return "\n".join(lines)


def _labelled(line: str, title_of: Callable[[str], str], place_of: Callable[[str, str], Place | None]) -> str:
    bar = r"\|" if line.startswith("|") else "|"
    waiting = citations(line)

    def replacement(mark: re.Match[str]) -> str:
        if mark["slug"]:
            return link(mark["slug"], title_of(mark["slug"].lower()), bar)
        claim = next((claim for claim in waiting if claim.raw == mark["raw"] and not claim.page), None)
        if claim is None:
            return mark[0]
        waiting.remove(claim)
        place = place_of(claim.raw, claim.quote)
        if place is None or "#" in claim.raw:
            return mark[0]
        if not place.page:
            return link(claim.raw, place.title, bar)
        return f"[[{claim.raw}#{PAGE_HEADING.format(place.page)}{bar}{label(place.title)}, p. {place.page}]]"

    return _BARE.sub(replacement, line)
