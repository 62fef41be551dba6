"""Finds the part of a text that a query matched."""

import re
from collections.abc import Collection, Iterable, Iterator

from gitkb.store.fulltext.terms import search_terms
from gitkb.text.plain import one_line, shorten
from gitkb.text.tokens import is_cjk

_EXCERPT_LENGTH = 240
_OVERLAP = 60  # Between the excerpts of one line, so that a phrase is whole in one of them.
_MAX_LINES = 40
_MAX_EXCERPTS = 400
_LATIN_WORD = "[0-9A-Za-z_À-ž]+"


def best_passage(text: str, words: Collection[str]) -> str:
    """Gives the excerpt of a line that holds most of these words."""
    wanted = _terms(words)

    def terms_held(excerpt: str) -> int:
        return len(wanted.intersection(search_terms(excerpt)))

    excerpts: list[str] = []
    for line in _likely_lines(text, wanted):
        excerpts.extend(_excerpts(one_line(line)))
    if len(set(excerpts)) == 1:
        return excerpts[0]
    return max(excerpts[:_MAX_EXCERPTS], key=terms_held, default="")


def marked(text: str, words: Collection[str]) -> Iterator[tuple[str, bool]]:
    """Gives the text in pieces, each with whether it matches one of the words."""
    wanted = _terms(words)
    japanese = sorted(filter(is_cjk, {*words, *wanted}), key=len, reverse=True)
    any_word = "|".join([*map(re.escape, japanese), _LATIN_WORD])
    for position, piece in enumerate(re.split(f"({any_word})", text)):
        is_word = position % 2 == 1
        yield piece, is_word and not wanted.isdisjoint(search_terms(piece))


def _terms(words: Iterable[str]) -> set[str]:
    return {term for word in words for term in search_terms(word)}


def _likely_lines(text: str, terms: Collection[str]) -> list[str]:
    """Ranks lines by the first letters of the terms, because stemming every line of a long page is slow."""
    prefixes = {term[: max(3, len(term) - 2)] for term in terms}
    counted = []
    for line in text.split("\n"):
        lowered = line.lower()
        prefixes_held = sum(prefix in lowered for prefix in prefixes)
        if prefixes_held:
            counted.append((prefixes_held, line))
    counted.sort(key=lambda pair: -pair[0])
    return [line for _, line in counted[:_MAX_LINES]]


def _excerpts(line: str) -> Iterator[str]:
    yield shorten(line, _EXCERPT_LENGTH)
    step = _EXCERPT_LENGTH - _OVERLAP
    for position in range(step, len(line) - _OVERLAP, step):
        nearby_space = line.find(" ", position, position + _OVERLAP // 2)
        start = position if nearby_space == -1 else nearby_space + 1
        yield "…" + shorten(line[start : start + _EXCERPT_LENGTH + 1], _EXCERPT_LENGTH)
