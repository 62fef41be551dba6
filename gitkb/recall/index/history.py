"""Stores what history says about lessons and their files: verdicts, departures and moves."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from gitkb.recall.index import Index
from gitkb.recall.model import Verdict
from gitkb.store.cache import IN_LIST


class Departure(NamedTuple):
    """The commit that last removed a path, and what it renamed the path to."""

    commit: str | None  # None if history never had the path.
    successor: str | None


class Move(NamedTuple):
    """Where an anchor that HEAD lacks has ended up, after every rename."""

    new_path: str | None  # None if the file is gone.
    removed_by: str | None  # The commit that deleted it, if there is one.


def load_verdicts(index: Index) -> list[Verdict]:
    rows = index.db.execute("SELECT hash, subject, date, kind, target, target_subject FROM verdicts")
    return [Verdict(*row) for row in rows]


def add_verdicts(index: Index, verdicts: Iterable[Verdict]) -> None:
    query = """
        REPLACE INTO verdicts (hash, subject, date, kind, target, target_subject)
        VALUES (:commit, :subject, :date, :kind, :target, :target_subject)
    """
    index.db.executemany(query, (verdict._asdict() for verdict in verdicts))


def is_verdict_target(index: Index, commits: Collection[str]) -> bool:
    """Tells whether a revert may name one of these commits."""
    query = "SELECT 1 FROM verdicts WHERE substr(target, 1, 7) IN (SELECT substr(value, 1, 7) FROM json_each(?))"
    return bool(index.db.execute(query, (json.dumps(list(commits)),)).fetchone())


def load_departures(index: Index) -> dict[str, Departure]:
    rows = index.db.execute("SELECT path, hash, successor FROM departures")
    return {path: Departure(commit, successor) for path, commit, successor in rows}


def add_departures(index: Index, departures: Mapping[str, Departure]) -> None:
    rows = [(path, departure.commit, departure.successor) for path, departure in departures.items()]
    index.db.executemany("REPLACE INTO departures (path, hash, successor) VALUES (?, ?, ?)", rows)


def load_moves(index: Index) -> dict[str, Move]:
    rows = index.db.execute("SELECT old, new, removal FROM moves")
    return {old: Move(new, removal) for old, new, removal in rows}


def replace_moves(index: Index, moves: Mapping[str, Move]) -> None:
    index.db.execute("DELETE FROM moves")
    rows = [(old, move.new_path, move.removed_by) for old, move in moves.items()]
    index.db.executemany("INSERT INTO moves (old, new, removal) VALUES (?, ?, ?)", rows)


def forget_commits(index: Index, commits: Collection[str]) -> None:
    listed = json.dumps(list(commits))
    for table in ("verdicts", "departures"):
        index.db.execute(f"DELETE FROM {table} WHERE hash {IN_LIST}", (listed,))


def forget_all_commits(index: Index) -> None:
    index.db.execute("DELETE FROM verdicts")
    index.db.execute("DELETE FROM departures")
