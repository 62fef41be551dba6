"""Finds the pages, or the pending lessons, that are about the same thing as a text."""

from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

from gitkb.text.similarity import SimilarityIndex, profile

T = TypeVar("T")

# Looser than clustering: a reader can dismiss a suggestion at a glance.
_MIN_OVERLAP = 0.2


class Lookalikes(Generic[T]):
    """Indexes items by their texts once, together with the queries that will be asked."""

    def __init__(self, items: Iterable[tuple[str, T]], queries: Sequence[str]) -> None:
        texts = []
        self._items = []
        for text, item in items:
            texts.append(text)
            self._items.append(item)
        # In the index, the queries are numbered after the items.
        self._query_numbers = {query: number for number, query in enumerate(queries, start=len(texts))}
        profiles = {number: profile(text) for number, text in enumerate([*texts, *queries])}
        self._index = SimilarityIndex(profiles)

    def closest(self, queries: Sequence[str], limit: int, min_overlap: float = _MIN_OVERLAP) -> list[T]:
        """Gives the items most like any of these queries, best first."""
        numbers = [self._query_numbers[query] for query in dict.fromkeys(queries)]
        ranked = []
        for _, number, score in self._index.pairs(numbers, min_overlap):
            if number < len(self._items):
                ranked.append((-score, number))
        best_first = dict.fromkeys(self._items[number] for _, number in sorted(ranked))
        return list(best_first)[:limit]
