"""Finds what was meant by a word that no document holds."""

import sqlite3
from collections.abc import Sequence

_SHORTEST = 4
_LONG_ENOUGH_FOR_TWO_SLIPS = 8
_MAX_COMPLETIONS = 3


def respell(db: sqlite3.Connection, word: str, stem: str) -> list[str]:
    """Gives the indexed words that start with `word`, the one that is a slip away, or those that start with `stem`."""
    if len(word) < _SHORTEST or not word.isalpha():
        return []
    completions = _starting_with(db, word)
    if completions:
        return completions[:_MAX_COMPLETIONS]
    # People seldom miss the first letter, and reading the whole vocabulary takes twenty times as long.
    same_initial = _starting_with(db, word[0])
    nearest = _nearest(word, same_initial) or _nearest(word, _ending_like(db, word))
    if not nearest:
        nearest = _nearest(f"{word}s", same_initial)
    if nearest:
        return [nearest]
    if len(stem) > _SHORTEST:
        return _starting_with(db, stem)[:_MAX_COMPLETIONS]
    return []


def _starting_with(db: sqlite3.Connection, start: str) -> list[str]:
    query = "SELECT term FROM fulltext_spelled WHERE term >= ? AND term < ? ORDER BY doc DESC, term"
    return [term for (term,) in db.execute(query, (start, start + "\U0010ffff"))]


def _ending_like(db: sqlite3.Connection, word: str) -> list[str]:
    """Gives the words that may be meant if the slip is in the first two letters."""
    ending = word[2:]
    if len(ending) < _SHORTEST:
        return []
    query = "SELECT term FROM fulltext_spelled WHERE term GLOB ? ORDER BY doc DESC, term"
    return [term for (term,) in db.execute(query, (f"*{ending}",))]


def _nearest(word: str, commonest_first: Sequence[str]) -> str | None:
    slips = 2 if len(word) >= _LONG_ENOUGH_FOR_TWO_SLIPS else 1
    likely = _with_similar_letters(word, commonest_first, slips)
    if not likely:
        return None
    from rapidfuzz.distance import OSA

    nearest = min(likely, key=lambda other: OSA.distance(word, other, score_cutoff=slips))
    return nearest if OSA.distance(word, nearest) <= slips else None


def _with_similar_letters(word: str, others: Sequence[str], slips: int) -> list[str]:
    """Most unknown words are no typos, and these tests spare them the Python start that importing RapidFuzz costs."""
    letters = set(word)
    # Changing one letter of four gives another word, so only swapped and dropped letters count.
    most_wrong_letters = slips if len(word) > _SHORTEST else 0
    similar = []
    for other in others:
        if abs(len(other) - len(word)) > slips:
            continue
        if len(letters.difference(other)) <= most_wrong_letters and len(set(other) - letters) <= slips:
            similar.append(other)
    return similar
