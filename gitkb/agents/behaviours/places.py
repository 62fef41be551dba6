"""Ranks the lessons of files by the lines that an agent reads or changes."""

from collections.abc import Iterator, Sequence

from gitkb.agents.events import FileEdit, FileRead, Replacement
from gitkb.agents.turn import Turn
from gitkb.recall.code.ranking import near_lines
from gitkb.recall.code.regions import MAX_SPANS, Region, Span, looked_at, text_of
from gitkb.recall.index import Index
from gitkb.recall.model import Found
from gitkb.text.code import shared_start
from gitkb.text.plain import unix_lines

_MAX_LINES_COMPARED = 5000


def near_reads(turn: Turn, index: Index, files: Sequence[FileRead]) -> list[Found]:
    regions = []
    for file in files:
        if file.lines:
            regions += [looked_at(turn.project, path, [file.lines]) for path in turn.paths([file.path])]
    return near_lines(index, turn.paths(file.path for file in files), regions)


def near_edits(turn: Turn, index: Index, files: Sequence[FileEdit]) -> list[Found]:
    regions = []
    for file in files:
        for path in turn.paths([file.path]):
            text = text_of(turn.project, path)
            spans = [span for replacement in file.replacements for span in _spans(text, replacement)]
            written = [line for replacement in file.replacements for line in _written(replacement)]
            regions.append(Region(path, text.split("\n"), spans[:MAX_SPANS], written))
    return near_lines(index, turn.paths(file.path for file in files), regions)


def _spans(text: str, replacement: Replacement) -> Iterator[Span]:
    """Finds the lines that it replaces, or the new ones if the edit has been made."""
    old = text if replacement.old is None else unix_lines(replacement.old)
    new = unix_lines(replacement.new)
    if old not in text:
        old, new = new, old
    if not old or old == new:
        return
    changes = _changed_lines(old.split("\n"), new.split("\n"))
    position = text.find(old)
    for _ in range(MAX_SPANS if replacement.everywhere else 1):
        if position < 0:
            return
        first = text.count("\n", 0, position) + 1
        for changed in changes:
            if changed:
                yield Span(range(first + changed.start, first + changed.stop))
            else:
                yield Span(range(first + changed.start - 1, first + changed.start + 1), is_between=True)
        position = text.find(old, position + len(old))


def _changed_lines(old: Sequence[str], new: Sequence[str]) -> list[range]:
    """Leaves out the lines that are only quoted to show the place, as most are when a whole file is written."""
    start = shared_start(old, new)
    at_the_end = shared_start(old[start:][::-1], new[start:][::-1])
    old, new = old[start : len(old) - at_the_end], new[start : len(new) - at_the_end]
    if len(old) > _MAX_LINES_COMPARED or len(new) > _MAX_LINES_COMPARED or set(old).isdisjoint(new):
        return [range(start, start + len(old))]
    from difflib import SequenceMatcher

    steps = SequenceMatcher(None, old, new).get_opcodes()
    return [range(start + first, start + stop) for kind, first, stop, _, _ in steps if kind != "equal"]


def _written(replacement: Replacement) -> list[str]:
    old = set((replacement.old or "").splitlines())
    return [line for line in replacement.new.splitlines() if line not in old]
