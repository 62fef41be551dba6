"""Reasons to trust a lesson less. They are worked out for what is about to be shown, and kept until something moves."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext

from gitkb.recall.index import Index
from gitkb.recall.model import WIKI, Doubt, Doubts, Entry, Found

# What is left of a score for each doubt.
DISCOUNTS: dict[Doubt, float] = {"reverted": 0.4, "superseded": 0.4, "gone": 0.55, "changed": 0.75, "undone": 1}
NO_LONGER_TRUE = {"reverted", "superseded"}


def with_doubts(index: Index, found: Iterable[Found]) -> list[Found]:
    """Labels each with its doubts and marks it down by the worst. Gives the best first."""
    found = list(found)
    doubts_by_key = find_doubts(index, [each.entry for each in found])
    labelled = []
    for each in found:
        doubts = doubts_by_key.get(each.entry.key, {})
        discount = min((DISCOUNTS[doubt] for doubt in doubts), default=1)
        labelled.append(each._replace(doubts=doubts, score=each.score * discount))
    return sorted(labelled, key=lambda each: -each.score)


def find_doubts(index: Index, entries: Sequence[Entry]) -> dict[str, Doubts]:
    """Gives the doubts at HEAD by key, from the cache where it has them. An index that lags has none that hold."""
    doubts = index.cached_doubts([entry.key for entry in entries]) if index.current or _is_at_head(index) else {}
    unjudged = [entry for entry in entries if entry.key not in doubts and entry.type != WIKI]
    if not unjudged:
        return doubts
    from gitkb.recall.doubts.judging import judge

    with index.writing() if index.current else nullcontext():
        judged = judge(index, unjudged)
        # Do not cache if another process advanced the index.
        if index.current and _is_at_head(index):
            index.cache_doubts(judged)
    return doubts | {key: judgement.doubts for key, judgement in judged.items()}


def _is_at_head(index: Index) -> bool:
    return index.checkpoint("tip") == (index.project.repo.head or "")
