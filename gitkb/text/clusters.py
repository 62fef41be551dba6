"""Groups texts that are about the same thing. Scores are kept in SQLite, so a later call works only on what changed."""

import sqlite3
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import count

from gitkb.text.linkage import link_by_average
from gitkb.text.similarity import Profile, SimilarityIndex, frequency_bucket, profile

THRESHOLD = 370
"""The least average score, out of 1,000, at which two groups join."""

_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS cluster_texts (number INTEGER PRIMARY KEY, text TEXT, features TEXT, spelling TEXT)",
    "CREATE TABLE IF NOT EXISTS cluster_pairs (one INTEGER, other INTEGER, score INTEGER)",
)


def cluster(
    texts: Sequence[str], labels: Mapping[str, str] | None = None, db: sqlite3.Connection | None = None
) -> list[list[str]]:
    """The groups of two or more distinct texts. Texts with different `labels` stay apart.

    The result depends on neither the order of the texts nor what `db` held. The caller commits `db`.
    """
    ordered = sorted(set(texts))
    numbers, pairs = _update(db or sqlite3.connect(":memory:"), ordered)
    # Stored numbers tell the order of arrival, which must not break ties.
    rank = {numbers[text]: position for position, text in enumerate(ordered)}
    groups = link_by_average(
        ((rank[one], rank[other], score) for one, other, score in pairs),
        THRESHOLD,
        {rank[numbers[text]]: label for text, label in (labels or {}).items()},
    )
    return [[ordered[position] for position in group] for group in groups]


def _update(db: sqlite3.Connection, texts: list[str]) -> tuple[dict[str, int], sqlite3.Cursor]:
    """Makes the tables hold exactly these texts and their similar pairs."""
    for statement in _SCHEMA:
        db.execute(statement)
    numbers, profiles = {}, {}
    for number, text, features, spelling in db.execute("SELECT * FROM cluster_texts"):
        numbers[text], profiles[number] = number, Profile(features, spelling)
    added = dict(zip(count(max(profiles, default=0) + 1), (text for text in texts if text not in numbers)))
    removed = {numbers[text]: profiles.pop(numbers[text]) for text in numbers.keys() - texts}
    if added or removed:
        growth: Counter[str] = Counter()
        for number, text in added.items():
            numbers[text], profiles[number] = number, profile(text)
            growth.update(profiles[number].features.split())
        for gone in removed.values():
            growth.subtract(gone.features.split())
        index = SimilarityIndex(profiles)
        stale = added.keys() | index.holding(_reweighted(index.frequencies, growth))
        _forget(db, set(removed), stale - added.keys())
        rows = ((number, text, *profiles[number]) for number, text in added.items())
        db.executemany("INSERT INTO cluster_texts VALUES (?, ?, ?, ?)", rows)
        db.executemany("INSERT INTO cluster_pairs VALUES (?, ?, ?)", index.pairs(stale))
    return numbers, db.execute("SELECT * FROM cluster_pairs")


def _reweighted(frequencies: Counter[str], growth: Counter[str]) -> set[str]:
    return {
        feature
        for feature, change in growth.items()
        if frequency_bucket(frequencies[feature]) != frequency_bucket(frequencies[feature] - change)
    }


def _forget(db: sqlite3.Connection, removed: set[int], stale: set[int]) -> None:
    db.executemany("DELETE FROM cluster_texts WHERE number = ?", ((number,) for number in removed))
    if numbers := ",".join(map(str, removed | stale)):
        db.execute(f"DELETE FROM cluster_pairs WHERE one IN ({numbers}) OR other IN ({numbers})")
