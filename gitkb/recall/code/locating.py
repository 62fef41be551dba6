"""Finds where the code of a lesson's fix stands in a file today, by the fingerprints of its lines."""

from collections.abc import Sequence
from typing import NamedTuple

from gitkb.lessons.fixes.record import Hunk
from gitkb.text.code import fingerprints, weight

_MAX_REPEATS = 20  # A line that a file holds more often tells nothing of a place.
_SLACK = 12  # How many lines may have come between those of one hunk since.
_TELLING_WEIGHT = 4  # That of a line of about 20 characters. One such line is enough to be sure of a place.


class Location(NamedTuple):
    """Where a hunk is. Lines are counted from 1."""

    lines: range
    added: list[int]  # Those that the fix itself wrote.
    certainty: float  # From 0 to 1.


class _Sighting(NamedTuple):
    line: int
    fingerprint: str
    evidence: float


class Locator:
    def __init__(self, path: str, lines: Sequence[str]) -> None:
        self._lines_by_fingerprint: dict[str, list[int]] = {}
        for number, fingerprint in enumerate(fingerprints(path, lines), start=1):
            if fingerprint:
                self._lines_by_fingerprint.setdefault(fingerprint, []).append(number)

    def locate(self, hunk: Hunk) -> Location | None:
        """Takes the stretch with the most of the hunk's lines, and of equals the nearest to where the hunk was."""
        sightings = self._sightings(hunk)
        if not sightings:
            return None
        reach = hunk.length + hunk.length // 4 + _SLACK
        stretches = []
        for position, first in enumerate(sightings):
            stretches.append([each for each in sightings[position:] if each.line - first.line <= reach])
        best = max(stretches, key=lambda stretch: (_evidence(stretch), -abs(stretch[0].line - hunk.line)))
        added = [each.line for each in best if each.fingerprint in hunk.added]
        lines = range(best[0].line, best[-1].line + 1)
        return Location(lines, added, certainty=min(_evidence(best), 1))

    def _sightings(self, hunk: Hunk) -> list[_Sighting]:
        sightings = []
        for fingerprint in {hunk.above, *hunk.added, hunk.below}:
            lines = self._lines_by_fingerprint.get(fingerprint, [])
            if 0 < len(lines) <= _MAX_REPEATS:
                evidence = min(weight(fingerprint) / _TELLING_WEIGHT, 1) / len(lines)
                sightings += [_Sighting(line, fingerprint, evidence) for line in lines]
        return sorted(sightings)


def _evidence(stretch: Sequence[_Sighting]) -> float:
    """Counts a line once, however often the stretch repeats it."""
    return sum({each.fingerprint: each.evidence for each in stretch}.values())
