"""The lessons in git history. Those reachable from HEAD are cached, and follow HEAD wherever it moves."""

import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence

from gitkb.git.history import MAX_MESSAGE_BYTES, Commit, read_commits
from gitkb.git.memo import once_per_state
from gitkb.lessons.model import Mention, Reading, unpacked
from gitkb.lessons.state.catalog import discards, pages_holding
from gitkb.store.cache import IN_LIST, get_state, set_state, uses_cache, writing
from gitkb.store.config import TYPES
from gitkb.store.files import size_label
from gitkb.store.journeys import journey
from gitkb.store.project import Project
from gitkb.text.plain import one_line

_SCHEMA = """
CREATE TABLE IF NOT EXISTS mentions (
    id TEXT, type TEXT, text TEXT, category TEXT, spec TEXT, role TEXT, task TEXT, hash TEXT, author TEXT, date TEXT,
    subject TEXT, explanation TEXT, listed INTEGER, readings TEXT, severity TEXT, discovered_at TEXT, detect_at TEXT,
    own_files TEXT, squashed_with TEXT, guard_lines TEXT, time INTEGER, position INTEGER, UNIQUE (hash, position)
);
CREATE INDEX IF NOT EXISTS mentions_by_id ON mentions (id);
CREATE INDEX IF NOT EXISTS mentions_by_type ON mentions (type, id, hash);
CREATE INDEX IF NOT EXISTS mentions_with_readings ON mentions (id) WHERE readings != '';
CREATE INDEX IF NOT EXISTS mentions_with_guards ON mentions (id) WHERE guard_lines != '';
CREATE TABLE IF NOT EXISTS skipped (hash TEXT PRIMARY KEY, reason TEXT);
"""
_MAX_AUTHOR_LENGTH = 200
_COLUMNS = ", ".join("hash" if field == "commit" else field for field in Mention._fields)


@uses_cache
def history_ids(project: Project) -> set[str]:
    (ids,) = _database(project).execute("SELECT group_concat(id, ' ') FROM mentions").fetchone()
    return set((ids or "").split())


@uses_cache
def commits_by_lesson(project: Project) -> dict[str, str]:
    """Gives each lesson's commits, joined by commas. That is far quicker than reading the mentions."""
    return dict(_database(project).execute("SELECT id, group_concat(hash) FROM mentions GROUP BY id"))


@uses_cache
def ids_in_commits(project: Project, commits: Collection[str]) -> set[str]:
    """Gives the lessons of these commits, which HEAD reaches."""
    db = _database(project)
    return {id_ for commit in commits for (id_,) in db.execute("SELECT id FROM mentions WHERE hash = ?", (commit,))}


@uses_cache
def mention_keys(project: Project, kind: str) -> str:
    """Gives a word `id:commit` for each mention of this type: the quickest way to see which lessons have changed."""
    query = "SELECT group_concat(id || ':' || substr(hash, 1, 12), ' ') FROM mentions WHERE type = ?"
    return _database(project).execute(query, (kind,)).fetchone()[0] or ""


@uses_cache
def history_version(project: Project) -> str:
    """Changes whenever the mentions may have, and stays while HEAD gains and loses only commits without one."""
    return get_state(_database(project), "version") or ""


def history_basis(project: Project) -> str:
    """Changes when the same commits may hold other lessons, so that what was made from them must be made again."""
    return f"{sorted(project.config.trailers.items())} {project.repo.history_shape}"


@uses_cache
def history_mentions(project: Project, ids: Collection[str] | None = None) -> list[Mention]:
    """Gives the mentions reachable from HEAD, oldest first: all of them, or those with these ids."""
    import json

    condition = "" if ids is None else f"WHERE id {IN_LIST}"
    values = [] if ids is None else [json.dumps(list(ids))]
    query = f"SELECT {_COLUMNS} FROM mentions {condition} ORDER BY time, hash, position"
    return list(map(Mention._make, _database(project).execute(query, values)))


@uses_cache
def other_ids(project: Project) -> dict[str, str]:
    """Maps the id of each other reading of a mention to the one that it goes by, unless a lesson has that id."""
    others = {}
    for id_, readings in _database(project).execute("SELECT id, readings FROM mentions WHERE readings != ''"):
        others.update({reading.id: id_ for reading in unpacked(readings)})
    taken = history_ids(project) | _on_file(project, others) if others else set()
    return {other: id_ for other, id_ in sorted(others.items()) if other not in taken}


@uses_cache
def guarded_mentions(project: Project) -> list[Mention]:
    query = f"SELECT {_COLUMNS} FROM mentions WHERE guard_lines != '' ORDER BY id"
    return list(map(Mention._make, _database(project).execute(query)))


@uses_cache
def skipped_commits(project: Project) -> list[str]:
    """Says why each skipped commit that HEAD reaches was not read in full."""
    return [reason for (reason,) in _database(project).execute("SELECT reason FROM skipped ORDER BY hash")]


def scan(project: Project, revisions: Iterable[str], options: Sequence[str] = ()) -> list[Mention]:
    """Reads the mentions in any range of commits, oldest first, without the cache."""
    found = []
    for commit in _tagged_commits(project, revisions, options):
        mentions, reason = read_commit(project, commit)
        found += [(commit.time, commit.hash, position, mention) for position, mention in enumerate(mentions)]
        if reason:
            project.reporter.warn(reason)
    return as_settled(project, [mention for *_, mention in sorted(found)])


def as_settled(project: Project, mentions: Sequence[Mention]) -> list[Mention]:
    """Gives each mention the id and text by which a page or a discard file knows it."""
    chosen = _choose_readings(project, {mention.readings for mention in mentions if mention.readings})
    return [each._replace(**chosen[each.readings]._asdict()) if each.readings else each for each in mentions]


def _choose_readings(project: Project, choices: Collection[str]) -> dict[str, Reading]:
    """Takes the first reading that is settled, or else today's. So a better parser makes nothing pending again."""
    readings = {choice: unpacked(choice) for choice in choices}
    ids = {reading.id for each in readings.values() for reading in each}
    settled = _on_file(project, ids) if ids else set()
    chosen = {}
    for choice, each in readings.items():
        chosen[choice] = next((reading for reading in each if reading.id in settled), each[0])
    return chosen


def _on_file(project: Project, ids: Collection[str]) -> set[str]:
    return {*pages_holding(project, ids), *discards(project)}


def read_commit(project: Project, commit: Commit) -> tuple[list[Mention], str | None]:
    """Gives the commit's mentions, and the reason if some of it was skipped."""
    from gitkb.lessons.syntax.message import parse_message
    from gitkb.lessons.syntax.tags import MAX_LESSON_LENGTH

    if commit.oversized:
        return [], f"skipped commit {commit.hash[:7]}: its message is over the limit of {size_label(MAX_MESSAGE_BYTES)}"
    author = author_of(commit)
    parsed = parse_message(commit.message, author=author, trailers=project.config.trailers)
    mentions = [mention._replace(commit=commit.hash, author=author, date=commit.date) for mention in parsed.mentions]
    if not parsed.too_long:
        return mentions, None
    limit = f"{MAX_LESSON_LENGTH:,} characters"
    return mentions, f"skipped a lesson in commit {commit.hash[:7]}: it is over the limit of {limit}"


def author_of(commit: Commit) -> str:
    return one_line(commit.author)[:_MAX_AUTHOR_LENGTH]


def _tagged_commits(project: Project, revisions: Iterable[str], options: Sequence[str] = ()) -> Iterator[Commit]:
    commits = read_commits(project.repo, revisions, mentioning=[*TYPES, *project.config.trailers], options=options)
    return iter(project.reporter.track(commits, "Reading history"))


@once_per_state
def _database(project: Project) -> sqlite3.Connection:
    db = project.cache.database("history", _SCHEMA)
    _catch_up(project, db)
    _follow_settlement(project, db)
    return db


def _follow_settlement(project: Project, db: sqlite3.Connection) -> None:
    """Does for the cached mentions what `as_settled` does, since files come and go while HEAD stays."""
    rows = db.execute("SELECT DISTINCT id, readings FROM mentions WHERE readings != ''").fetchall()
    chosen = _choose_readings(project, {readings for _, readings in rows})
    changes = [(*chosen[readings], id_, readings) for id_, readings in rows if chosen[readings].id != id_]
    if changes:
        with writing(db):
            db.executemany("UPDATE mentions SET id = ?, text = ? WHERE id = ? AND readings = ?", changes)
            _start_new_version(db)


def _start_new_version(db: sqlite3.Connection) -> None:
    set_state(db, "version", os.urandom(8).hex())  # A counter would repeat itself in a cache that is made anew.


def _catch_up(project: Project, db: sqlite3.Connection) -> None:
    head = project.repo.head or ""
    basis = history_basis(project)
    if (get_state(db, "tip"), get_state(db, "basis")) == (head, basis):
        return
    with writing(db):
        # Read again under the lock, since another process may have just written the cache.
        tip = get_state(db, "tip")
        is_same_basis = get_state(db, "basis") == basis
        changes_before = db.total_changes
        has_followed = is_same_basis and tip and head and _follow_head(project, db, tip, head)
        if not has_followed:
            _rebuild(project, db, head)
        if db.total_changes != changes_before:
            _start_new_version(db)
        set_state(db, "tip", head)
        set_state(db, "basis", basis)


def _rebuild(project: Project, db: sqlite3.Connection, head: str) -> None:
    db.execute("DELETE FROM mentions")
    db.execute("DELETE FROM skipped")
    if head:
        _add_commits(project, db, _tagged_commits(project, [head]))


def _follow_head(project: Project, db: sqlite3.Connection, tip: str, head: str) -> bool:
    """Brings the cache from `tip` to `head`, or gives False if it should start again."""
    way = journey(project, tip, head)
    if way is None:
        return False
    for table in ("mentions", "skipped"):
        db.executemany(f"DELETE FROM {table} WHERE hash = ?", [(commit,) for commit in way.lost])
    if way.gained:
        _add_commits(project, db, _tagged_commits(project, way.gained, ["--no-walk"]))
    return True


def _add_commits(project: Project, db: sqlite3.Connection, commits: Iterable[Commit]) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for commit in commits:
            mentions, reason = read_commit(project, commit)
            if reason:
                db.execute("REPLACE INTO skipped VALUES (?, ?)", (commit.hash, reason))
            for position, mention in enumerate(mentions):
                yield (*mention, commit.time, position)

    placeholders = ", ".join("?" for _ in Mention._fields)
    db.executemany(f"REPLACE INTO mentions ({_COLUMNS}, time, position) VALUES ({placeholders}, ?, ?)", rows())
