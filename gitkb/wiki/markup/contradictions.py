"""The two sides of a contradiction, as a page states them."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from gitkb.wiki.markup.claims import lines_by_section

_SIDE = re.compile(
    r"- \*\*(.{1,300}?) ?[(（]v?(unknown|\d{1,9}(?:\.\d{1,9}){0,2})(?:, |・)Tier ([AB])[)）]\*\*[:：]", re.IGNORECASE
)
_RESOLVED = re.compile(r"\*\*(?:resolved|決着) ?[(（]", re.IGNORECASE)


class Side(NamedTuple):
    line: int
    label: str
    version: str
    tier: str


class Conflict(NamedTuple):
    one: Side
    other: Side
    last_line: int  # of the block that holds it, where a resolution goes
    resolved: bool
    superseded: Side | None  # the older side, when the resolution names the step from its version to the other's


def conflicts(body: str) -> tuple[list[Conflict], list[int]]:
    """Gives the page's contradictions, and the lines that look like a side but are none."""
    if "- **" not in body:
        return [], []
    lines = [(number, line) for number, section, line in lines_by_section(body) if section == "contradictions"]
    sides, malformed = [], []
    for number, line in lines:
        found = _SIDE.match(line)
        if found:
            sides.append(Side(number, found[1], found[2].lower(), found[3].upper()))
        elif line.startswith("- **"):
            malformed.append(number)
    if len(sides) == 1 and not malformed:
        malformed.append(sides[0].line)
    return list(_paired(sides, lines)), malformed


def _paired(sides: list[Side], lines: list[tuple[int, str]]) -> Iterator[Conflict]:
    """Sides come two by two. A last one without a partner answers the one before it."""
    pairs = [pair for index, pair in enumerate(pairwise(sides)) if index % 2 == 0 or index == len(sides) - 2]
    for index, (one, other) in enumerate(pairs):
        following = pairs[index + 1][0].line if index + 1 < len(pairs) else 0
        end = following if following > other.line else math.inf
        block = [(number, line) for number, line in lines if other.line <= number < end]
        verdict = "".join(line for _, line in block if _RESOLVED.match(line))
        losers = (old for old, new in ((one, other), (other, one)) if f"{old.version}→{new.version}" in verdict)
        yield Conflict(one, other, block[-1][0], bool(verdict), next(losers, None))
