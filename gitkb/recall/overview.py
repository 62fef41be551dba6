"""Picks the lessons whose titles are worth knowing before any task is."""

from gitkb.recall.doubts.labels import with_doubts
from gitkb.recall.index import Index
from gitkb.recall.model import BACKGROUND, Entry, Found
from gitkb.recall.selection import each_once

_NO_LONGER_TRUE = {"reverted", "superseded"}


def most_important(index: Index, most: int) -> list[Found]:
    """Gives this worktree's lessons, the most important first, and those in doubt last."""
    entries = [entry for entry in index.entries().values() if entry.type not in BACKGROUND and not entry.branch]
    entries.sort(key=_importance, reverse=True)
    found = with_doubts(index, list(each_once(Found(entry, score=1) for entry in entries))[:most])
    return [each for each in found if _NO_LONGER_TRUE.isdisjoint(each.doubts)]


def _importance(entry: Entry) -> tuple[float, str]:
    """A lesson counts for each time that it was learned, and an incident for more. The newest wins a tie."""
    weight = {"incident": 1.5, "pattern": 1}.get(entry.type, 0.5)
    return weight * entry.occurrences, entry.date
