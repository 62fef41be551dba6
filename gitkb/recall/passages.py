"""Finds the part of a text that a query matched."""

import re
from collections.abc import Collection, Iterable, Iterator

from gitkb.store.fulltext.terms import search_terms
from gitkb.text.plain import one_line, shorten
from gitkb.text.tokens import is_cjk

_LENGTH = 240
_LEAD = 60
_MAX_LINES = 40


def best_passage(text: str, words: Collection[str]) -> str:
    """The stretch of a line that holds most of these words."""
    wanted = _terms(words)
    # Stemming every line of a long page is slow, and a stem's first letters are enough to pass most over.
    starts = {term[: max(3, len(term) - 2)] for term in wanted}
    lines = ((sum(start in lower for start in starts), line) for line in text.split("\n") for lower in [line.lower()])
    likely = [line for held, line in sorted(lines, key=lambda pair: -pair[0])[:_MAX_LINES] if held]
    stretches = [stretch for line in likely for stretch in _stretches(one_line(line))][: 10 * _MAX_LINES]
    return max(stretches, key=lambda stretch: len(wanted.intersection(search_terms(stretch))), default="")


def marked(text: str, words: Collection[str]) -> Iterator[tuple[str, bool]]:
    """The text in pieces, each with whether it matches one of the words."""
    wanted = _terms(words)
    japanese = sorted(filter(is_cjk, {*words, *wanted}), key=len, reverse=True)
    pattern = "|".join([*map(re.escape, japanese), "[0-9A-Za-z_À-ž]+"])
    for position, piece in enumerate(re.split(f"({pattern})", text)):
        yield piece, position % 2 == 1 and not wanted.isdisjoint(search_terms(piece))


def _terms(words: Iterable[str]) -> set[str]:
    return {term for word in words for term in search_terms(word)}


def _stretches(line: str) -> Iterator[str]:
    yield shorten(line, _LENGTH)
    for start in range(_LENGTH - _LEAD, len(line) - _LEAD, _LENGTH - _LEAD):
        space = line.find(" ", start, start + _LEAD // 2)
        yield "…" + shorten(line[max(start, space + 1) :][: _LENGTH + 1], _LENGTH)
