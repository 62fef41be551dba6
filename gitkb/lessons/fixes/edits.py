"""Cuts a patch into the places where it changes code. Layout counts only where nothing else changes."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from gitkb.git.patches import Patch, Section
from gitkb.text.code import bare_lines, fingerprint, laid_out_lines, shared_start


class Line(NamedTuple):
    sign: str  # "+", "-" or " ".
    number: int  # In the new file. A removed line has that of the line which took its place.
    bare: str
    fingerprint: str


class Edit(NamedTuple):
    """A run of changed lines, with the unchanged code around it."""

    above: list[Line]
    removed: list[Line]
    added: list[Line]
    below: list[Line]
    is_layout: bool  # Its lines are taken as written, since only their indentation or punctuation changes.

    @property
    def line(self) -> int:
        return (self.added or self.removed)[0].number


def edits_in(patch: Patch) -> Iterator[Edit]:
    for section in patch.sections:
        edits = list(_edits(patch.path, section, is_layout=False))
        yield from edits or _edits(patch.path, section, is_layout=True)


def edits_beyond_layout(patch: Patch) -> Iterator[Edit]:
    for section in patch.sections:
        yield from _edits(patch.path, section, is_layout=False)


def _edits(path: str, section: Section, *, is_layout: bool) -> Iterator[Edit]:
    lines = _code_lines(path, section, laid_out_lines if is_layout else bare_lines)
    runs = [list(run) for _, run in groupby(lines, lambda line: line.sign == " ")]
    runs = _with_reorderings_joined(runs)
    padded = [[], *runs, []]
    for above, run, below in zip(padded, runs, padded[2:], strict=False):
        if run[0].sign != " ":
            yield from _trimmed(above, run, below, is_layout=is_layout)


def _code_lines(path: str, section: Section, reduce: Callable[[str, list[str]], list[str]]) -> Iterator[Line]:
    """Reads each side by itself, since a comment that opens on one side may hide lines that both have."""
    before = iter(reduce(path, [line[1:] for line in section.lines if line[0] != "+"]))
    after = iter(reduce(path, [line[1:] for line in section.lines if line[0] != "-"]))
    number = section.start
    for line in section.lines:
        old = "" if line[0] == "+" else next(before)
        new = "" if line[0] == "-" else next(after)
        if old and old != new:
            yield Line("-", number, old, fingerprint(old))
        if new:
            yield Line(" " if old == new else "+", number, new, fingerprint(new))
        if line[0] != "-":
            number += 1


def _with_reorderings_joined(runs: list[list[Line]]) -> list[list[Line]]:
    """Makes one run of lines that change places, since a diff may show either of them as the one that moved."""
    joined: list[list[Line]] = []
    for run in runs:
        if len(joined) < 2 or not _share_a_moved_line(joined[-2], run):
            joined.append(run)
            continue
        passed = joined.pop()
        joined[-1] += [line._replace(sign=sign) for line in passed for sign in "-+"] + run
    return joined


def _share_a_moved_line(first: list[Line], second: list[Line]) -> bool:
    signs = {line.bare: line.sign for line in first}
    return any({signs.get(line.bare), line.sign} == {"-", "+"} for line in second)


def _trimmed(above: list[Line], run: list[Line], below: list[Line], *, is_layout: bool) -> Iterator[Edit]:
    """Counts the lines at either end that were only laid out anew as unchanged."""
    removed = [line for line in run if line.sign == "-"]
    added = [line for line in run if line.sign == "+"]
    start = _unchanged_start(removed, added)
    above, removed, added = above + added[:start], removed[start:], added[start:]
    end = _unchanged_start(removed[::-1], added[::-1])
    if end:
        removed, added, below = removed[:-end], added[:-end], added[-end:] + below
    if removed or added:
        yield Edit(above, removed, added, below, is_layout)


def _unchanged_start(removed: list[Line], added: list[Line]) -> int:
    return shared_start((line.bare for line in removed), (line.bare for line in added))
