"""Finds the pages, or the pending lessons, that are about the same thing as a text."""

from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

from gitkb.text.similarity import SimilarityIndex, profile

T = TypeVar("T")

# Looser than clustering: a reader can dismiss a suggestion at a glance.
_MIN_OVERLAP = 0.2


class Lookalikes(Generic[T]):
    """Indexes the things once, for the texts that will be asked about."""

    def __init__(self, things: Iterable[tuple[str, T]], questions: Sequence[str]) -> None:
        texts, self._things = [], []
        for text, thing in things:
            texts.append(text)
            self._things.append(thing)
        self._numbers = {text: len(texts) + position for position, text in enumerate(questions)}
        self._index = SimilarityIndex(dict(enumerate(map(profile, [*texts, *questions]))))

    def closest(self, questions: Sequence[str], limit: int) -> list[T]:
        """The things most like any of these texts, best first."""
        pairs = self._index.pairs([self._numbers[text] for text in dict.fromkeys(questions)], _MIN_OVERLAP)
        ranked = sorted((-score, other) for _, other, score in pairs if other < len(self._things))
        return list(dict.fromkeys(self._things[number] for _, number in ranked))[:limit]
