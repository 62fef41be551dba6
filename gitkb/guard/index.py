"""Keeps the fix of every lesson in the cache, so that a change finds those that share a line with it."""

import json
import sqlite3
from collections.abc import Collection, Iterable
from typing import NamedTuple

from gitkb.git.memo import once_per_state
from gitkb.guard.model import CitedLesson, lesson_of
from gitkb.lessons.fixes.commits import main_hunks
from gitkb.lessons.fixes.record import Fix, decode_fix, encode_fix
from gitkb.lessons.model import Mention
from gitkb.lessons.state.catalog import catalog_version, file_keys, load_pages
from gitkb.lessons.state.history import history_mentions, history_version, mention_keys
from gitkb.store.cache import IN_LIST, get_state, set_state, uses_cache, writing
from gitkb.store.config import TYPES
from gitkb.store.project import Project

# A holder is a page, as `path digest`, or a mention in history that no page has, as `id:commit`.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS holders (holder TEXT PRIMARY KEY, is_page INTEGER) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS fixes (number INTEGER PRIMARY KEY, holder TEXT, mention TEXT, lesson TEXT, fix TEXT);
CREATE INDEX IF NOT EXISTS fixes_by_holder ON fixes (holder, mention);
CREATE TABLE IF NOT EXISTS lines (fingerprint TEXT, number INTEGER, PRIMARY KEY (fingerprint, number)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS paths (path TEXT, number INTEGER, PRIMARY KEY (path, number)) WITHOUT ROWID;
"""
_PAGES_AT_ONCE = 1000


class KnownFix(NamedTuple):
    lesson: CitedLesson
    fix: Fix


@uses_cache
def fixes_sharing(project: Project, fingerprints: Collection[str]) -> list[KnownFix]:
    """Gives the fixes that added or removed one of these lines, under the paths that their commits knew."""
    query = f"SELECT lesson, fix FROM fixes WHERE number IN (SELECT number FROM lines WHERE fingerprint {IN_LIST})"
    return _known_fixes(database(project).execute(query, (json.dumps(list(fingerprints)),)))


@uses_cache
def all_fixes(project: Project) -> list[KnownFix]:
    return _known_fixes(database(project).execute("SELECT lesson, fix FROM fixes"))


@once_per_state
@uses_cache
def fixed_paths(project: Project) -> list[str]:
    return [path for (path,) in database(project).execute("SELECT DISTINCT path FROM paths")]


def fixes_of_mentions(project: Project, mentions: list[Mention]) -> list[KnownFix]:
    from gitkb.lessons.fixes.occurrences import fixes_for

    fixes = fixes_for(project, mentions)
    return [KnownFix(lesson_of(mention), main_hunks(fix)) for mention, fix in zip(mentions, fixes, strict=True)]


def _known_fixes(rows: Iterable[tuple[str, str]]) -> list[KnownFix]:
    return [KnownFix(CitedLesson(*json.loads(lesson)), decode_fix(json.loads(fix))) for lesson, fix in rows]


@once_per_state
def database(project: Project) -> sqlite3.Connection:
    """Gives the index, up to date. Call it from a function marked with `uses_cache`."""
    db = project.cache.database("guard", _SCHEMA)
    now = {
        "shape": project.repo.history_shape,
        "pages": catalog_version(project),
        "mentions": history_version(project),
    }
    if all(get_state(db, key) == value for key, value in now.items()):
        return db
    with writing(db):
        is_reshaped = get_state(db, "shape") != now["shape"]
        if is_reshaped:  # A deeper clone can show the fixes that a shallow one could not.
            for table in ("holders", "fixes", "lines", "paths"):
                db.execute(f"DELETE FROM {table}")
        if is_reshaped or get_state(db, "pages") != now["pages"]:
            _follow_pages(project, db)
        _follow_history(project, db)
        for key, value in now.items():
            set_state(db, key, value)
    return db


def _follow_pages(project: Project, db: sqlite3.Connection) -> None:
    from gitkb.lessons.fixes.occurrences import fixes_for

    new = _keep_only(db, file_keys(project), is_page=True)
    for start in range(0, len(new), _PAGES_AT_ONCE):
        holders = {holder.rpartition(" ")[0]: holder for holder in new[start : start + _PAGES_AT_ONCE]}
        sourced = [(page, source) for page in load_pages(project, holders) for source in page.sources]
        fixes = fixes_for(project, [source for _, source in sourced])
        for (page, source), fix in zip(sourced, fixes, strict=True):
            _add(db, holders[page.path], KnownFix(lesson_of(source, page), main_hunks(fix)))


def _follow_history(project: Project, db: sqlite3.Connection) -> None:
    keys = {key for kind in TYPES for key in mention_keys(project, kind).split()}
    (on_pages,) = db.execute("SELECT group_concat(mention, ' ') FROM fixes WHERE holder != mention").fetchone()
    new = set(_keep_only(db, keys.difference((on_pages or "").split()), is_page=False))
    mentions = history_mentions(project, {key.partition(":")[0] for key in new})
    for known in fixes_of_mentions(project, [mention for mention in mentions if _key(mention) in new]):
        _add(db, _key(known.lesson), known)


def _key(lesson: CitedLesson | Mention) -> str:
    return f"{lesson.id}:{(lesson.commit or '')[:12]}"


def _keep_only(db: sqlite3.Connection, wanted: Collection[str], *, is_page: bool) -> list[str]:
    """Forgets the other holders of this kind, and gives those that are new."""
    (holders,) = db.execute("SELECT json_group_array(holder) FROM holders WHERE is_page = ?", (is_page,)).fetchone()
    stored = set(json.loads(holders))
    gone = stored.difference(wanted)
    if gone:
        listed = (json.dumps(list(gone)),)
        for table in ("lines", "paths"):
            db.execute(f"DELETE FROM {table} WHERE number IN (SELECT number FROM fixes WHERE holder {IN_LIST})", listed)
        for table in ("fixes", "holders"):
            db.execute(f"DELETE FROM {table} WHERE holder {IN_LIST}", listed)
    new = [holder for holder in wanted if holder not in stored]
    db.executemany("INSERT INTO holders VALUES (?, ?)", [(holder, is_page) for holder in new])
    return new


def _add(db: sqlite3.Connection, holder: str, known: KnownFix) -> None:
    row = (holder, _key(known.lesson), json.dumps(known.lesson), json.dumps(encode_fix(known.fix)))
    number = db.execute("INSERT INTO fixes (holder, mention, lesson, fix) VALUES (?, ?, ?, ?)", row).lastrowid
    lines = {line for hunk in known.fix for line in (*hunk.removed, *hunk.added)}
    db.executemany("INSERT INTO lines VALUES (?, ?)", [(line, number) for line in lines])
    db.executemany("INSERT INTO paths VALUES (?, ?)", [(path, number) for path in {hunk.path for hunk in known.fix}])
