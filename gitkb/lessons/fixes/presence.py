"""Tells from a file's lines whether the code stands as it did before a fix."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise

from gitkb.lessons.fixes.commits import main_hunks
from gitkb.lessons.fixes.record import Fix, Hunk
from gitkb.text.code import as_laid_out, fingerprint, fingerprints

UNDONE_SHARE = 0.55

CodeReader = Callable[[Hunk], list[str]]  # Gives the fingerprint of each line of a hunk's file, or "".


def stands_as_before(hunk: Hunk, code: Sequence[str]) -> bool:
    """Looks in these fingerprints for the hunk's neighbours, with what it removed or nothing between them."""
    return _position_as_before(hunk, code) is not None


def code_reader(text_of: Callable[[str], str]) -> CodeReader:
    """Reads each file once. A hunk that shares no bare line with its file may be one of layout."""
    lines_of = cache(lambda path: text_of(path).split("\n"))

    @cache
    def bare(path: str) -> list[str]:
        return fingerprints(path, lines_of(path))

    @cache
    def laid_out(path: str) -> list[str]:
        return [line and fingerprint(line) for line in as_laid_out(lines_of(path), bare(path))]

    def read_code(hunk: Hunk) -> list[str]:
        own_lines = {hunk.above, *hunk.removed, *hunk.added, hunk.below} - {""}
        return laid_out(hunk.path) if own_lines.isdisjoint(bare(hunk.path)) else bare(hunk.path)

    return read_code


def undone_at(fix: Fix, read_code: CodeReader) -> tuple[str, int] | None:
    """Gives a path and line if most of the fix is gone again. It stops reading once enough of it stands."""
    hunks = sorted(main_hunks(fix), key=lambda hunk: -hunk.weight)
    may_stand = (1 - UNDONE_SHARE) * sum(hunk.weight for hunk in hunks)
    places = []
    for hunk in hunks:
        line = _line_undone(hunk, read_code(hunk))
        if line:
            places.append((hunk.path, line))
            continue
        may_stand -= hunk.weight
        if may_stand < 0:
            return None
    return places[0] if places else None


def _line_undone(hunk: Hunk, lines: Sequence[str]) -> int | None:
    code = list(filter(None, lines))
    position = _position_as_before(hunk, code) if code else None
    if position is None or _stands_as_fixed(hunk, code):
        return None
    numbers = [number for number, line in enumerate(lines, 1) if line]
    return numbers[min(position, len(code) - 1)]


def _position_as_before(hunk: Hunk, code: Sequence[str]) -> int | None:
    """A neighbour of "" stands for the start or the end of the code."""
    if not hunk.removed:
        wanted = [(hunk.above, hunk.below)]
    elif _holds_in_order(code, hunk.removed):
        wanted = [(hunk.above, hunk.removed[0]), (hunk.removed[-1], hunk.below)]
    else:
        return None
    # A long run keeps only some of its lines, so its ends may not touch the neighbours.
    if len(hunk.removed) > 1 and hunk.above in code and hunk.below in code:
        return code.index(hunk.removed[0])
    if not all(_are_adjacent(pair, code) for pair in wanted):
        return None
    return list(pairwise(["", *code, ""])).index(wanted[0])


def _are_adjacent(pair: tuple[str, str], code: Sequence[str]) -> bool:
    return pair in pairwise(["", *code, ""])


def _holds_in_order(code: Sequence[str], lines: Sequence[str]) -> bool:
    rest = iter(code)
    return all(line in rest for line in lines)


def _stands_as_fixed(hunk: Hunk, code: Sequence[str]) -> bool:
    if not hunk.added:
        return _are_adjacent((hunk.above, hunk.below), code)
    if set(hunk.added).isdisjoint(hunk.removed):
        return set(hunk.added).issubset(code)
    return _are_adjacent((hunk.above, hunk.added[0]), code)
