"""Decides whether a change undoes a fix, and does not just move, reword or remove the code around it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gitkb.git.patches import Patch
from gitkb.lessons.fixes.commits import main_hunks
from gitkb.lessons.fixes.edits import Edit, Line, edits_in
from gitkb.lessons.fixes.presence import UNDONE_SHARE, stands_as_before
from gitkb.lessons.fixes.record import Fix, Hunk
from gitkb.text.code import weight

_EXACTLY_UNDONE_SHARE = 0.2  # Less will do where some places of a fix are exactly as they were.
_LOOK_ALIKE_SCORE = 70
_RARE_WEIGHT = 4  # A line this long is taken to be the same line wherever it turns up.
_SURE_WEIGHT = 12  # Lines that weigh this much together need no neighbour to place them.


class Place(NamedTuple):
    """One edit of a change."""

    patch: Patch
    edit: Edit


class Undo(NamedTuple):
    """What one edit takes back of one hunk."""

    place: Place
    hunk: Hunk
    weight: int
    is_exact: bool  # The code stands as it did before the fix, between the same neighbours.

    @property
    def is_in_another_file(self) -> bool:
        return self.hunk.path not in (self.place.patch.old_path, self.place.patch.new_path)


class Change:
    """The edits of a change, found by the fingerprints of their lines."""

    def __init__(self, patches: Iterable[Patch]) -> None:
        self.places = [Place(patch, edit) for patch in patches for edit in edits_in(patch)]
        self.adding: dict[str, set[int]] = {}
        self.removing: dict[str, set[int]] = {}
        for number, place in enumerate(self.places):
            for line in place.edit.added:
                self.adding.setdefault(line.fingerprint, set()).add(number)
            for line in place.edit.removed:
                self.removing.setdefault(line.fingerprint, set()).add(number)

    def undos_of(self, fix: Fix) -> list[Undo]:
        """Gives the best match for each hunk that this change takes back, in whichever file."""
        undos = []
        for hunk in main_hunks(fix):
            matches = [self._undo(fix, hunk, place) for place in self._places_touching(hunk)]
            best = max(filter(None, matches), key=_preference, default=None)
            if best:
                undos.append(best)
        return undos

    def _places_touching(self, hunk: Hunk) -> Iterator[Place]:
        numbers: set[int] = set()
        for line in hunk.added:
            numbers.update(self.removing.get(line, ()))
        for line in hunk.removed:
            numbers.update(self.adding.get(line, ()))
        return (self.places[number] for number in sorted(numbers))

    def _undo(self, fix: Fix, hunk: Hunk, place: Place) -> Undo | None:
        edit = place.edit
        is_exact = stands_as_before(hunk, _after(edit))
        # Lines that the fix only put in another order count only if the old order is back.
        reordered = set() if is_exact else set(hunk.added).intersection(hunk.removed)
        taken = [line for line in edit.removed if line.fingerprint in set(hunk.added) - reordered]
        restored = [line for line in edit.added if line.fingerprint in set(hunk.removed) - reordered]
        undo = Undo(place, hunk, _weight_among(hunk, taken, restored), is_exact)
        if (undo.is_in_another_file or edit.is_layout) and not is_exact:
            return None
        if not is_exact and not _has_neighbour(hunk, edit) and undo.weight < _SURE_WEIGHT:
            return None

        if is_exact and taken and restored:
            return undo  # Whatever else the change does with such lines, it swaps them back here.
        if not restored and not is_exact and self._loses_its_surroundings(hunk, place):
            return None
        taken = [line for line in taken if not self._survives(fix, line, place)]
        restored = [line for line in restored if not self._was_there(fix, line, place)]
        undo = undo._replace(weight=_weight_among(hunk, taken, restored))
        return undo if undo.weight else None

    def _loses_its_surroundings(self, hunk: Hunk, place: Place) -> bool:
        """Tells whether the fix goes with the code that it mended, unless that comes back elsewhere without it."""
        edit = place.edit
        neighbours = [line for line in edit.removed if line.fingerprint in (hunk.above, hunk.below)]
        if all(_has_look_alike(line, edit.added) for line in neighbours):
            return False
        destinations = self.adding.get(hunk.above, set()) & self.adding.get(hunk.below, set())
        return not any(stands_as_before(hunk, _after(self.places[number].edit)) for number in destinations)

    def _survives(self, fix: Fix, line: Line, place: Place) -> bool:
        """Tells whether the change keeps a line of the fix: moved, wrapped anew or slightly reworded."""
        mistakes = {removed for hunk in fix for removed in hunk.removed}
        if line.fingerprint in mistakes:  # The fix moved this line, so moving it is no excuse.
            return False
        if line.fingerprint in self.adding and weight(line.fingerprint) >= _RARE_WEIGHT:
            return True
        added = self._lines_near(line, place, "+")
        return _has_look_alike(line, [other for other in added if other.fingerprint not in mistakes])

    def _was_there(self, fix: Fix, line: Line, place: Place) -> bool:
        """Tells whether a line that the fix removed is only brought here from another place."""
        mended = {added for hunk in fix for added in hunk.added}
        if line.fingerprint in mended:
            return False
        removed = self._lines_near(line, place, "-")
        return any(other.fingerprint == line.fingerprint for other in removed)

    def _lines_near(self, line: Line, place: Place, sign: str) -> list[Line]:
        """Gives the added or removed lines of this edit, or for a rare line those of the whole change."""
        places = self.places if weight(line.fingerprint) >= _RARE_WEIGHT else [place]
        edits = [near.edit for near in places if not near.edit.is_layout]
        return [other for edit in edits for other in (edit.added if sign == "+" else edit.removed)]


def is_undone_by(fix: Fix, undos: Sequence[Undo]) -> bool:
    if all(undo.place.patch.new_path is None for undo in undos):
        return False  # Deleting files removes a feature.
    total = sum(hunk.weight for hunk in main_hunks(fix))
    whole_hunks = sum(undo.weight for undo in undos if undo.is_exact and undo.weight == undo.hunk.weight)
    if whole_hunks >= max(_EXACTLY_UNDONE_SHARE * total, _RARE_WEIGHT):
        return True
    return sum(undo.weight for undo in undos) >= UNDONE_SHARE * total


def _preference(undo: Undo) -> tuple[bool, int, bool]:
    return not undo.is_in_another_file, undo.weight, undo.is_exact


def _after(edit: Edit) -> list[str]:
    return [line.fingerprint for line in (*edit.above, *edit.added, *edit.below)]


def _has_neighbour(hunk: Hunk, edit: Edit) -> bool:
    if not hunk.above and not hunk.below:
        return True
    nearby = {line.fingerprint for line in (*edit.above[-2:], *edit.removed, *edit.added, *edit.below[:2])}
    return hunk.above in nearby or hunk.below in nearby


def _weight_among(hunk: Hunk, taken: list[Line], restored: list[Line]) -> int:
    gone = {line.fingerprint for line in taken}
    back = {line.fingerprint for line in restored}
    lines = [line for line in hunk.added if line in gone] + [line for line in hunk.removed if line in back]
    return sum(map(weight, lines))


def _has_look_alike(line: Line, others: Sequence[Line]) -> bool:
    if not others:
        return False
    texts = [other.bare for other in others]
    if _unwrapped(line.bare) in _unwrapped("".join(texts)):
        return True
    from rapidfuzz import fuzz, process

    return process.extractOne(line.bare, texts, scorer=fuzz.ratio, score_cutoff=_LOOK_ALIKE_SCORE) is not None


def _unwrapped(code: str) -> str:
    """Drops what a formatter adds or takes when it wraps a line."""
    return re.sub(r"[,;(){}\[\]]", "", code)
