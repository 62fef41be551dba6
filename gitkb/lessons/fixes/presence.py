"""Tells from a file's lines whether the code stands as it did before a fix."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from gitkb.lessons.fixes.commits import main_hunks
from gitkb.lessons.fixes.record import Fix, Hunk

UNDONE_SHARE = 0.55


def stands_as_before(hunk: Hunk, code: Sequence[str]) -> bool:
    """Looks in these fingerprints for the hunk's neighbours, with what it removed or nothing between them."""
    return _position_as_before(hunk, code) is not None


def undone_at(fix: Fix, files: Mapping[str, Sequence[str]]) -> tuple[str, int] | None:
    """Gives the path and line where most of the fix is gone again. `files` has each line's fingerprint, or ""."""
    hunks = main_hunks(fix)
    places = []
    undone_weight = 0
    for hunk in hunks:
        numbered = [(number, line) for number, line in enumerate(files.get(hunk.path, ()), 1) if line]
        code = [line for _, line in numbered]
        position = _position_as_before(hunk, code) if code else None
        if position is not None and not _stands_as_fixed(hunk, code):
            places.append((hunk.path, numbered[min(position, len(code) - 1)][0]))
            undone_weight += hunk.weight
    if places and undone_weight >= UNDONE_SHARE * sum(hunk.weight for hunk in hunks):
        return places[0]
    return None


def _position_as_before(hunk: Hunk, code: Sequence[str]) -> int | None:
    """A neighbour of "" stands for the start or the end of the code."""
    pairs = list(pairwise(["", *code, ""]))
    if not hunk.removed:
        wanted = [(hunk.above, hunk.below)]
    elif set(hunk.removed).issubset(code):
        wanted = [(hunk.above, hunk.removed[0]), (hunk.removed[-1], hunk.below)]
    else:
        return None
    # A long run keeps only some of its lines, so its ends may not touch the neighbours.
    if len(hunk.removed) > 1 and hunk.above in code and hunk.below in code:
        return code.index(hunk.removed[0])
    return pairs.index(wanted[0]) if all(pair in pairs for pair in wanted) else None


def _stands_as_fixed(hunk: Hunk, code: Sequence[str]) -> bool:
    if not hunk.added:
        return (hunk.above, hunk.below) in pairwise(["", *code, ""])
    if set(hunk.added).isdisjoint(hunk.removed):
        return set(hunk.added).issubset(code)
    return (hunk.above, hunk.added[0]) in pairwise(["", *code])
