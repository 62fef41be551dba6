"""Groups texts that are about the same thing. The state is kept in SQLite, so a later call redoes only what changed."""

import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from gitkb.text.linkage import link_by_average
from gitkb.text.similarity import Profile, SimilarityIndex, frequency_bucket, profile

THRESHOLD = 370
"""The least average score, out of 1,000, at which two groups join."""

# A text's leader is the member that stands for its group.
SCHEMA = """
CREATE TABLE IF NOT EXISTS texts (
    number INTEGER PRIMARY KEY, text TEXT UNIQUE, features TEXT, spelling TEXT, label TEXT, leader INTEGER
);
CREATE INDEX IF NOT EXISTS texts_by_leader ON texts (leader);
CREATE TABLE IF NOT EXISTS pairs (one INTEGER, other INTEGER, score INTEGER, PRIMARY KEY (one, other)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS pairs_by_other ON pairs (other, score);
"""
_IN_LIST = "IN (SELECT value FROM json_each(?1))"


class _Text(NamedTuple):
    text: str
    label: str | None
    leader: int


def cluster(
    texts: Sequence[str], labels: Mapping[str, str] | None = None, db: sqlite3.Connection | None = None
) -> list[list[str]]:
    """Gives the groups of two or more distinct texts. Texts with different `labels` stay apart.

    The result depends on neither the order of the texts nor what `db` held. `db` has `SCHEMA`; the caller commits it.
    """
    db = db or memory_database()
    wanted = {text: (labels or {}).get(text) for text in texts}
    known = dict(db.execute("SELECT text, label FROM texts"))
    update_groups(db, dict(wanted.items() - known.items()), removed=known.keys() - wanted.keys())
    groups = _texts_by_leader(db.execute("SELECT leader, text FROM texts"))
    return sorted(sorted(group) for group in groups.values() if len(group) > 1)


def update_groups(
    db: sqlite3.Connection, labels: Mapping[str, str | None], removed: Collection[str]
) -> dict[int, list[str]]:
    """Adds or relabels the texts in `labels`, and removes others.

    Gives the texts of each group that holds one of those or has changed, by its leader. A group that is gone has none.
    """
    known = _stored(db, "text", [*labels, *removed])
    gone = {number for number, each in known.items() if each.text not in labels}
    relabelled = {number for number, each in known.items() if labels.get(each.text, each.label) != each.label}
    to_regroup = _with_their_groups(db, gone | relabelled).keys() - gone
    db.executemany("UPDATE texts SET label = ? WHERE number = ?", [(labels[known[n].text], n) for n in relabelled])

    known_texts = {each.text for each in known.values()}
    added = {text: label for text, label in sorted(labels.items()) if text not in known_texts}
    if added or gone:
        to_regroup |= _rescore(db, added, gone)
    leaders = _regroup(db, to_regroup)
    leaders.update(each.leader for each in known.values())
    leaders.update(each.leader for each in _stored(db, "text", labels).values())
    rows = db.execute(f"SELECT leader, text FROM texts WHERE leader {_IN_LIST}", _as_json_parameter(leaders))
    return {leader: [] for leader in leaders} | _texts_by_leader(rows)


def memory_database() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:")
    db.executescript(SCHEMA)
    return db


def _rescore(db: sqlite3.Connection, added: Mapping[str, str | None], gone: set[int]) -> set[int]:
    """Makes the tables hold the texts and their similar pairs. Gives the texts that were scored anew."""
    rows = db.execute("SELECT number, features, spelling FROM texts")
    profiles = {number: Profile(features, spelling) for number, features, spelling in rows}
    new = dict(zip(count(max(profiles, default=0) + 1), added))
    growth: Counter[str] = Counter()
    for number in gone:
        growth.subtract(profiles.pop(number).features.split())
    for number, text in new.items():
        profiles[number] = profile(text)
        growth.update(profiles[number].features.split())
    index = SimilarityIndex(profiles)
    stale = new.keys() | index.holding(_reweighted_features(index.frequencies, growth))

    db.execute(f"DELETE FROM texts WHERE number {_IN_LIST}", _as_json_parameter(gone))
    db.execute(f"DELETE FROM pairs WHERE one {_IN_LIST} OR other {_IN_LIST}", _as_json_parameter(gone | stale))
    new_rows = ((number, text, *profiles[number], added[text], number) for number, text in new.items())
    db.executemany("INSERT INTO texts VALUES (?, ?, ?, ?, ?, ?)", new_rows)
    db.executemany("INSERT INTO pairs (one, other, score) VALUES (?, ?, ?)", index.pairs(stale))
    return stale


def _regroup(db: sqlite3.Connection, to_regroup: set[int]) -> set[int]:
    """Links these texts again, together with the groups around them. Gives the leaders that gained or lost a text.

    Whether two groups stay apart depends on those two alone. So once the surrounding groups come out as they
    were, nothing beyond them can change, and the result is that of linking everything.
    """
    inner: dict[int, _Text] = {}
    leaders: dict[int, int] = {}
    while to_regroup:
        inner |= _with_their_groups(db, to_regroup)
        around = _with_their_groups(db, _neighbours(db, inner) - inner.keys())
        leaders = _leaders_after_linking(db, inner | around)
        gaining = {leaders[number] for number in inner}
        to_regroup = {n for n, each in around.items() if leaders[n] != each.leader or leaders[n] in gaining}
    moved = [number for number, each in inner.items() if leaders[number] != each.leader]
    db.executemany("UPDATE texts SET leader = ? WHERE number = ?", [(leaders[number], number) for number in moved])
    return {leaders[number] for number in moved} | {inner[number].leader for number in moved}


def _stored(db: sqlite3.Connection, column: str, values: Iterable[int] | Iterable[str]) -> dict[int, _Text]:
    query = f"SELECT number, text, label, leader FROM texts WHERE {column} {_IN_LIST}"
    rows = db.execute(query, _as_json_parameter(values))
    return {number: _Text(text, label, leader) for number, text, label, leader in rows}


def _with_their_groups(db: sqlite3.Connection, numbers: set[int]) -> dict[int, _Text]:
    rows = db.execute(f"SELECT DISTINCT leader FROM texts WHERE number {_IN_LIST}", _as_json_parameter(numbers))
    return _stored(db, "leader", [leader for (leader,) in rows])


def _texts_by_leader(rows: Iterable[tuple[int, str]]) -> dict[int, list[str]]:
    groups: dict[int, list[str]] = {}
    for leader, text in rows:
        groups.setdefault(leader, []).append(text)
    return groups


def _neighbours(db: sqlite3.Connection, numbers: Iterable[int]) -> set[int]:
    """No two groups can average the threshold unless some pair between them reaches it."""
    query = "SELECT {} FROM pairs WHERE {} " + f"{_IN_LIST} AND score >= {THRESHOLD}"
    both_ways = f"{query.format('other', 'one')} UNION ALL {query.format('one', 'other')}"
    return {number for (number,) in db.execute(both_ways, _as_json_parameter(numbers))}


def _leaders_after_linking(db: sqlite3.Connection, region: Mapping[int, _Text]) -> dict[int, int]:
    """Gives the leader of each text. Ties go by text, since the numbers only tell the order of arrival."""
    ordered = sorted(region, key=lambda number: region[number].text)
    rank = {number: position for position, number in enumerate(ordered)}
    stored = db.execute(f"SELECT one, other, score FROM pairs WHERE one {_IN_LIST}", _as_json_parameter(region))
    pairs = ((rank[one], rank[other], score) for one, other, score in stored if other in rank)
    labels = {rank[number]: each.label for number, each in region.items() if each.label}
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


def _as_json_parameter(values: Iterable[int] | Iterable[str]) -> list[str]:
    return [json.dumps(list(values), ensure_ascii=False)]
