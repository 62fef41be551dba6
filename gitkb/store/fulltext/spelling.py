"""Finds what was meant by a word that no document holds."""

import sqlite3
from collections.abc import Sequence

_SHORTEST = 4
_LONG_ENOUGH_FOR_TWO_SLIPS = 8
_MAX_COMPLETIONS = 3


def respell(db: sqlite3.Connection, word: str, stem: str) -> list[str]:
    """Indexed words that `word` is the start of, the one that it is a slip away from, or those its stem starts."""
    if len(word) < _SHORTEST or not word.isalpha():
        return []
    if completions := _starting_with(db, word):
        return completions[:_MAX_COMPLETIONS]
    # People seldom miss the first letter, and reading the whole vocabulary takes twenty times as long.
    alike = _starting_with(db, word[0])
    if nearest := _nearest(word, alike) or _nearest(word, _ending_like(db, word)) or _nearest(f"{word}s", alike):
        return nearest
    return _starting_with(db, stem)[:_MAX_COMPLETIONS] if len(stem) > _SHORTEST else []


def _starting_with(db: sqlite3.Connection, start: str) -> list[str]:
    query = "SELECT term FROM fulltext_spelled WHERE term >= ? AND term < ? ORDER BY doc DESC, term"
    return [term for (term,) in db.execute(query, (start, start + "\U0010ffff"))]


def _ending_like(db: sqlite3.Connection, word: str) -> list[str]:
    query = "SELECT term FROM fulltext_spelled WHERE term GLOB ? ORDER BY doc DESC, term"
    return [term for (term,) in db.execute(query, (f"*{word[2:]}",))] if len(word) > _SHORTEST + 1 else []


def _nearest(word: str, commonest_first: Sequence[str]) -> list[str]:
    slips, letters = 2 if len(word) >= _LONG_ENOUGH_FOR_TWO_SLIPS else 1, set(word)
    # Most unknown words are no typos, and these tests spare them the Python start that importing RapidFuzz costs.
    likely = [
        other
        for other in commonest_first
        if abs(len(other) - len(word)) <= slips
        and len(letters.difference(other)) <= slips >= len(set(other) - letters)
        # Changing one letter of four gives another word, so only swapped and dropped letters count.
        and (len(word) > _SHORTEST or letters <= set(other))
    ]
    if not likely:
        return []
    from rapidfuzz.distance import OSA

    nearest = min(likely, key=lambda other: OSA.distance(word, other, score_cutoff=slips))
    return [nearest] if OSA.distance(word, nearest) <= slips else []
