"""Puts the lesson that superseded another beside it, since a doubt alone does not say what to do instead."""

from collections.abc import Iterable, Iterator

from gitkb.recall.doubts.labels import with_doubts
from gitkb.recall.index import Index
from gitkb.recall.model import Found


def with_replacements(index: Index, found: Iterable[Found]) -> Iterator[Found]:
    """Each replacement comes just before its lesson, so that a limit cuts off the old one first."""
    given: set[str] = set()

    def with_its_own(each: Found) -> Iterator[Found]:
        if each.entry.key in given:
            return
        given.add(each.entry.key)
        if "superseded" in each.doubts:
            for replacement in replacements(index, each):
                yield from with_its_own(replacement)
        yield each

    for each in found:
        yield from with_its_own(each)


def replacements(index: Index, old: Found) -> list[Found]:
    from gitkb.recall.doubts.judging import superseding_commit

    commit = superseding_commit(index, old.entry)
    entries = index.entries_from(commit) if commit else []
    return with_doubts(index, [Found(entry, old.score, f"replaces {old.entry.id}") for entry in entries])
