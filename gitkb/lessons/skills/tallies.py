"""How often each pattern occurs, and where. Cached, so that a commit counts only the patterns that it changes."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from gitkb.lessons.model import Mention, occurrences_by_id, stated_category
from gitkb.lessons.state.catalog import catalog_version, discards, hand_written_titles, lesson_versions, page_mentions
from gitkb.lessons.state.history import history_basis, history_mentions, mention_keys
from gitkb.lessons.state.pending import added_by_hand, settled
from gitkb.store import clusters
from gitkb.store.cache import IN_LIST, get_state, set_state, uses_cache, writing
from gitkb.store.project import Project

# Each source counts a pattern in `tallies`, and `highest` has the count that holds. `themes.py` fills `themes` and
# the clusters' tables, from the texts that are listed as changed. They share a file so that they stay in step.
_SCHEMA = f"""{clusters.SCHEMA}
CREATE TABLE IF NOT EXISTS tallies (
    id TEXT, source INTEGER, text TEXT, category TEXT, occurrences INTEGER, specs TEXT, since TEXT,
    PRIMARY KEY (id, source)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS highest (
    id TEXT PRIMARY KEY, text TEXT, category TEXT, occurrences INTEGER, specs TEXT, since TEXT
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS highest_by_text ON highest (text);
CREATE TABLE IF NOT EXISTS changed_texts (text TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS themes (
    leader INTEGER PRIMARY KEY, name TEXT, category TEXT, occurrences INTEGER, specs TEXT, members TEXT, conflict INT
);
"""
_COLUMNS = "id, text, category, occurrences, specs, since"
_PAGES, _HISTORY, _BUFFER = range(3)  # The sources. On a tie, the later one wins.
_UNDATED = "~"  # Sorts after every date.


class Tally(NamedTuple):
    id: str
    text: str
    category: str | None  # Only as stated.
    occurrences: int
    specs: str  # One to a line.
    since: str  # The date of its first occurrence.


@uses_cache
def pattern_tallies(project: Project) -> list[Tally]:
    """Counts every pattern that is not discarded."""
    return list(map(Tally._make, database(project).execute(f"SELECT {_COLUMNS} FROM highest ORDER BY id")))


def tallies_with_texts(db: sqlite3.Connection, texts: Collection[str]) -> list[Tally]:
    """Gives them oldest first. A hand-written page has an id of its own, and may have a lesson's very words."""
    query = f"SELECT {_COLUMNS} FROM highest WHERE text {IN_LIST} ORDER BY since, id"
    return list(map(Tally._make, db.execute(query, (json.dumps(list(texts), ensure_ascii=False),))))


def database(project: Project) -> sqlite3.Connection:
    """Gives the tallies, up to date. Call it from a function marked with `uses_cache`."""
    db = project.cache.database("patterns", _SCHEMA)
    in_buffer = _tallies_in_buffer(project)
    current = {
        "basis": " ".join([*project.config.categories, history_basis(project)]),
        "catalog": catalog_version(project),
        "history": mention_keys(project, "pattern"),
        "buffer": json.dumps(in_buffer),
    }
    if all(get_state(db, key) == value for key, value in current.items()):
        return db
    with writing(db):
        changed: set[str] = set()
        if get_state(db, "basis") != current["basis"]:
            changed |= _start_again(db)
        cached = {key: get_state(db, key) or "" for key in current}
        changed |= _follow_history(project, db, cached["history"], current["history"])
        if cached["catalog"] != current["catalog"]:
            changed |= _follow_pages(project, db) | _follow_discards(project, db)
        if cached["buffer"] != current["buffer"]:
            changed |= _follow_buffer(db, in_buffer)
        _keep_highest(project, db, changed)
        for key, value in current.items():
            set_state(db, key, value)
    return db


def _tallies_in_buffer(project: Project) -> list[Tally]:
    """Counts the patterns that were added by hand, together with the commits that have them too."""
    done = settled(project)
    by_hand = [mention for mention in added_by_hand(project) if mention.type == "pattern" and mention.id not in done]
    committed = history_mentions(project, {mention.id for mention in by_hand}) if by_hand else []
    return list(_tally(project, [*committed, *by_hand]))


# Each of the next five brings some of `tallies` up to date, and gives the ids whose count may have changed.


def _start_again(db: sqlite3.Connection) -> set[str]:
    db.execute("DELETE FROM tallies")
    db.execute("DELETE FROM state")
    return {id_ for (id_,) in db.execute("SELECT id FROM highest")}


def _follow_history(project: Project, db: sqlite3.Connection, old_keys: str, new_keys: str) -> set[str]:
    changed = _changed_ids(old_keys, new_keys, " ")
    _replace(db, _HISTORY, changed, _tally(project, history_mentions(project, changed)))
    return changed


def _follow_pages(project: Project, db: sqlite3.Connection) -> set[str]:
    versions = lesson_versions(project, "pattern")
    changed = _changed_ids(get_state(db, "pages") or "", versions, "/")
    if changed:
        _replace(db, _PAGES, changed, _tally(project, _patterns_on_pages(project, changed)))
        set_state(db, "pages", versions)
    return changed


def _follow_discards(project: Project, db: sqlite3.Connection) -> set[str]:
    current = list(discards(project))
    changed = set(current).symmetric_difference(json.loads(get_state(db, "discards") or "[]"))
    if not changed:
        return set()
    set_state(db, "discards", json.dumps(current))
    return {id_ for (id_,) in db.execute("SELECT id FROM tallies") if id_.lower() in changed}


def _follow_buffer(db: sqlite3.Connection, tallies: list[Tally]) -> set[str]:
    counted_before = {id_ for (id_,) in db.execute("SELECT id FROM tallies WHERE source = ?", (_BUFFER,))}
    _replace(db, _BUFFER, counted_before, tallies)
    return counted_before | {tally.id for tally in tallies}


def _replace(db: sqlite3.Connection, source: int, ids: set[str], tallies: Iterable[Tally]) -> None:
    db.executemany("DELETE FROM tallies WHERE id = ? AND source = ?", [(id_, source) for id_ in ids])
    rows = [(*tally, source) for tally in tallies]
    db.executemany(f"INSERT INTO tallies ({_COLUMNS}, source) VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def _keep_highest(project: Project, db: sqlite3.Connection, ids: set[str]) -> None:
    """Does it for these patterns, and lists the texts of those whose tally comes out different."""
    listed = (json.dumps(list(ids)),)
    old = set(map(Tally._make, db.execute(f"SELECT {_COLUMNS} FROM highest WHERE id {IN_LIST}", listed)))
    rows = db.execute(f"SELECT {_COLUMNS} FROM tallies WHERE id {IN_LIST} ORDER BY occurrences, source", listed)
    highest = {tally.id: tally for tally in map(Tally._make, rows)}
    discarded = discards(project)
    new = {tally for tally in highest.values() if tally.text and tally.id.lower() not in discarded}
    db.executemany("DELETE FROM highest WHERE id = ?", [(tally.id,) for tally in old - new])
    db.executemany(f"INSERT INTO highest ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)", new - old)
    db.executemany("INSERT OR IGNORE INTO changed_texts VALUES (?)", [(tally.text,) for tally in old ^ new])


def _changed_ids(old_keys: str, new_keys: str, separator: str) -> set[str]:
    """Finds the lessons that differ between two answers of `mention_keys` or of `lesson_versions`."""
    if old_keys == new_keys:
        return set()
    changed_keys = set(old_keys.split(separator)).symmetric_difference(new_keys.split(separator))
    return {key.rpartition(":")[0] for key in changed_keys if key}


def _patterns_on_pages(project: Project, ids: set[str]) -> Iterator[Mention]:
    yield from page_mentions(project, "pattern", ids)
    for stem, category, title in hand_written_titles(project, "pattern"):
        if stem in ids:
            yield Mention(stem, "pattern", title, category)


def _tally(project: Project, mentions: Iterable[Mention]) -> Iterator[Tally]:
    for id_, occurrences in occurrences_by_id(mentions).items():
        first = occurrences[0]
        specs = "\n".join(dict.fromkeys(mention.spec for mention in occurrences))
        category = stated_category(occurrences, project.config.categories)
        yield Tally(id_, first.text, category, len(occurrences), specs, first.date or _UNDATED)
