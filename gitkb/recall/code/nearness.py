"""Measures how near each lesson's fix is to the lines that somebody reads or changes."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from gitkb.lessons.fixes.record import Fix, Hunk
from gitkb.recall.code.locating import Location, Locator
from gitkb.recall.code.regions import Region, Span
from gitkb.text.code import fingerprints, weight
from gitkb.text.file_kinds import is_beside_the_code

_HALVING_DISTANCE = 5  # In lines.
_BESIDE_THE_CODE = 0.4  # What a test or a document counts for.
_MIN_RESTORED_WEIGHT = 3
_MIN_CERTAINTY_TOLD = 0.5
_MAX_DISTANCE_TOLD = 10


class Nearness(NamedTuple):
    """Each figure is from 0 to 1."""

    on_its_lines: float = 0  # Whether they are lines that the fix wrote.
    closest: float = 0
    share: float = 0  # How many of the places in question the fix is near.
    restores: float = 0  # Whether the change writes a line that the fix took away.
    why: str = ""


class _Meeting(NamedTuple):
    """One hunk of a fix, seen from one span."""

    place: tuple[str, int]  # The span's file and first line.
    closeness: float
    on_its_lines: float
    why: str


def nearness_by_key(regions: Sequence[Region], fixes: Mapping[str, Fix]) -> dict[str, Nearness]:
    """The hunks must have the paths that their files have in `regions`."""
    fixed_paths = {hunk.path for fix in fixes.values() for hunk in fix}
    files: dict[str, list[_File]] = {}  # A diff and a line number may name the same file.
    for region in regions:
        if region.path in fixed_paths:
            files.setdefault(region.path, []).append(_File(region))
    span_count = sum(len(region.spans) for region in regions)
    return {key: _nearness(fix, files, span_count) for key, fix in fixes.items()}


def _nearness(fix: Fix, files: Mapping[str, Sequence["_File"]], span_count: int) -> Nearness:
    pairs = [(file, hunk) for hunk in fix for file in files.get(hunk.path, ())]
    restores = any(file.restores(hunk) for file, hunk in pairs)
    meetings = [meeting for file, hunk in pairs for meeting in file.meet(hunk)]
    if not meetings:
        return Nearness(restores=restores)
    closeness_by_place: dict[tuple[str, int], float] = {}
    for meeting in meetings:
        closeness_by_place[meeting.place] = max(closeness_by_place.get(meeting.place, 0), meeting.closeness)
    best = max(meetings, key=lambda meeting: (bool(meeting.why), meeting.on_its_lines, meeting.closeness))
    return Nearness(
        on_its_lines=max(meeting.on_its_lines for meeting in meetings),
        closest=max(closeness_by_place.values()),
        share=(sum(closeness_by_place.values()) / span_count) ** 0.5,
        restores=restores,
        why=best.why,
    )


class _File:
    def __init__(self, region: Region) -> None:
        self._region = region
        self._locator = Locator(region.path, region.lines)
        self._written = set(fingerprints(region.path, region.written or ()))
        self._weight = _BESIDE_THE_CODE if is_beside_the_code(region.path) else 1

    def restores(self, hunk: Hunk) -> bool:
        return any(weight(line) >= _MIN_RESTORED_WEIGHT for line in self._written.intersection(hunk.removed))

    def meet(self, hunk: Hunk) -> Iterable[_Meeting]:
        location = self._locator.locate(hunk)
        if not location:
            return
        trust = location.certainty * self._weight
        for span in self._region.spans:
            distance = max(0, span.lines[0] - location.lines[-1], location.lines[0] - span.lines[-1])
            is_on_them = _covers_any(span, location.added)
            yield _Meeting(
                place=(hunk.path, span.lines.start),
                closeness=trust / (1 + distance / _HALVING_DISTANCE),
                on_its_lines=trust * is_on_them,
                why=self._why(location, distance, is_on_them=is_on_them),
            )

    def _why(self, location: Location, distance: int, *, is_on_them: bool) -> str:
        if location.certainty < _MIN_CERTAINTY_TOLD or distance > _MAX_DISTANCE_TOLD:
            return ""
        place = f"{self._region.path}:{(location.added or location.lines)[0]}"
        if not is_on_them:
            return f"its code is close by, at {place}"
        if self._region.written is None:
            return f"these are its lines, at {place}"
        return f"you are changing its lines, at {place}"


def _covers_any(span: Span, lines: Collection[int]) -> bool:
    return not span.is_between and any(line in span.lines for line in lines)
