"""Groups texts that are about the same thing. The state is kept in SQLite, so a later call redoes only what changed."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import count

from gitkb.text.linkage import link_by_average
from gitkb.text.similarity import Profile, SimilarityIndex, frequency_bucket, profile

THRESHOLD = 370
"""The least average score, out of 1,000, at which two groups join."""

# A text's leader is the member that stands for its group.
SCHEMA = """
CREATE TABLE IF NOT EXISTS texts (
    number INTEGER PRIMARY KEY, text TEXT, features TEXT, spelling TEXT, label TEXT, leader INTEGER
);
CREATE TABLE IF NOT EXISTS pairs (one INTEGER, other INTEGER, score INTEGER, PRIMARY KEY (one, other)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS pairs_by_other ON pairs (other, score);
"""
_IN_LIST = "IN (SELECT value FROM json_each(?1))"


def cluster(
    texts: Sequence[str], labels: Mapping[str, str] | None = None, db: sqlite3.Connection | None = None
) -> list[list[str]]:
    """Gives the groups of two or more distinct texts. Texts with different `labels` stay apart.

    The result depends on neither the order of the texts nor what `db` held. `db` has `SCHEMA`; the caller commits it.
    """
    clustering = _Clustering(db or memory_database(), labels or {})
    clustering.regroup(clustering.rescore(texts))
    return clustering.groups()


def memory_database() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:")
    db.executescript(SCHEMA)
    return db


class _Clustering:
    def __init__(self, db: sqlite3.Connection, labels: Mapping[str, str]) -> None:
        self._db = db
        self._labels = labels
        self._texts: dict[int, str] = {}
        self._profiles: dict[int, Profile] = {}
        self._leaders: dict[int, int] = {}
        self._relabelled: set[int] = set()
        rows = db.execute("SELECT number, text, features, spelling, label, leader FROM texts")
        for number, text, features, spelling, label, leader in rows:
            self._texts[number] = text
            self._leaders[number] = leader
            self._profiles[number] = Profile(features, spelling)
            if label != labels.get(text):
                self._relabelled.add(number)

    def rescore(self, texts: Sequence[str]) -> set[int]:
        """Makes the tables hold these texts and their similar pairs. Gives the texts whose group may have changed."""
        wanted, known = set(texts), set(self._texts.values())
        added = dict(zip(count(max(self._texts, default=0) + 1), sorted(wanted - known)))
        removed = {number for number, text in self._texts.items() if text not in wanted}
        to_regroup = self._with_their_groups(removed | self._relabelled) - removed
        if not added and not removed:
            return to_regroup
        growth: Counter[str] = Counter()
        for number in removed:
            growth.subtract(self._profiles.pop(number).features.split())
            del self._texts[number], self._leaders[number]
        for number, text in added.items():
            self._texts[number] = text
            self._profiles[number] = profile(text)
            self._leaders[number] = number
            growth.update(self._profiles[number].features.split())
        index = SimilarityIndex(self._profiles)
        stale = added.keys() | index.holding(_reweighted_features(index.frequencies, growth))
        self._db.execute(f"DELETE FROM texts WHERE number {_IN_LIST}", _as_json_parameter(removed))
        self._db.execute(
            f"DELETE FROM pairs WHERE one {_IN_LIST} OR other {_IN_LIST}", _as_json_parameter(removed | stale)
        )
        rows = ((number, text, *self._profiles[number]) for number, text in added.items())
        self._db.executemany("INSERT INTO texts (number, text, features, spelling) VALUES (?, ?, ?, ?)", rows)
        self._db.executemany("INSERT INTO pairs (one, other, score) VALUES (?, ?, ?)", index.pairs(stale))
        return to_regroup | stale

    def regroup(self, to_regroup: set[int]) -> None:
        """Links these texts again, together with the groups around them.

        Whether two groups stay apart depends on those two alone. So once the surrounding groups come out as they
        were, nothing beyond them can change, and the result is that of linking everything.
        """
        inner: set[int] = set()
        leaders: dict[int, int] = {}
        while to_regroup:
            inner |= self._with_their_groups(to_regroup)
            region = self._with_their_groups(inner | self._neighbours(inner))
            leaders = self._leaders_after_linking(region)
            gaining = {leaders[number] for number in inner}
            around = region - inner
            to_regroup = {n for n in around if leaders[n] != self._leaders[n] or leaders[n] in gaining}
        self._leaders |= leaders
        rows = ((self._labels.get(self._texts[number]), leaders[number], number) for number in inner)
        self._db.executemany("UPDATE texts SET label = ?, leader = ? WHERE number = ?", rows)

    def groups(self) -> list[list[str]]:
        members: dict[int, list[str]] = {}
        for number, leader in self._leaders.items():
            members.setdefault(leader, []).append(self._texts[number])
        return sorted(sorted(group) for group in members.values() if len(group) > 1)

    def _with_their_groups(self, numbers: set[int]) -> set[int]:
        leaders = {self._leaders[number] for number in numbers}
        return {number for number, leader in self._leaders.items() if leader in leaders}

    def _neighbours(self, numbers: set[int]) -> set[int]:
        """No two groups can average the threshold unless some pair between them reaches it."""
        query = "SELECT {} FROM pairs WHERE {} " + f"{_IN_LIST} AND score >= {THRESHOLD}"
        both_ways = f"{query.format('other', 'one')} UNION ALL {query.format('one', 'other')}"
        return {number for (number,) in self._db.execute(both_ways, _as_json_parameter(numbers))}

    def _leaders_after_linking(self, region: set[int]) -> dict[int, int]:
        """Gives the leader of each text. Ties go by text, since the numbers only tell the order of arrival."""
        ordered = sorted(region, key=self._texts.__getitem__)
        rank = {number: position for position, number in enumerate(ordered)}
        stored = self._db.execute(
            f"SELECT one, other, score FROM pairs WHERE one {_IN_LIST}", _as_json_parameter(region)
        )
        pairs = ((rank[one], rank[other], score) for one, other, score in stored if other in rank)
        labels = {}
        for number in region:
            label = self._labels.get(self._texts[number])
            if label:
                labels[rank[number]] = label
        leaders = {number: number for number in region}
        for group in link_by_average(pairs, THRESHOLD, labels):
            for member in group:
                leaders[ordered[member]] = ordered[group[0]]
        return leaders


def _reweighted_features(frequencies: Counter[str], growth: Counter[str]) -> set[str]:
    return {
        feature
        for feature, change in growth.items()
        if frequency_bucket(frequencies[feature]) != frequency_bucket(frequencies[feature] - change)
    }


def _as_json_parameter(numbers: Iterable[int]) -> list[str]:
    return [json.dumps(list(numbers))]
