"""Picks the lessons whose titles are worth knowing before any task is."""

from gitkb.recall.doubts.labels import NO_LONGER_TRUE, with_doubts
from gitkb.recall.index import Index
from gitkb.recall.model import BACKGROUND, Entry, Found
from gitkb.recall.selection import each_once

_WEIGHT_OF_TYPE = {"incident": 1.5, "pattern": 1, "reference": 0.5}
_WEIGHT_OF_SEVERITY = {"critical": 2, "high": 1.5, "low": 0.75}


def most_important(index: Index, most: int) -> list[Found]:
    """Gives this worktree's lessons, the most important first, and those in doubt last."""
    entries = [entry for entry in index.entries().values() if entry.type not in BACKGROUND and not entry.branch]
    entries.sort(key=_importance, reverse=True)
    found = with_doubts(index, list(each_once(Found(entry, score=1) for entry in entries))[:most])
    return [each for each in found if NO_LONGER_TRUE.isdisjoint(each.doubts)]


def _importance(entry: Entry) -> tuple[float, str]:
    """A lesson counts for each time that it was learned, and a grave incident for most. The newest wins a tie."""
    weight = _WEIGHT_OF_TYPE.get(entry.type, 0.5) * _WEIGHT_OF_SEVERITY.get(entry.severity, 1)
    return weight * entry.occurrences, entry.date
