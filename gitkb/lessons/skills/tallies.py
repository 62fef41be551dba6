"""How often each pattern occurs, and where. Cached, so that a commit counts only the patterns that it changes."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gitkb.lessons.model import Mention, occurrences_by_id, stated_category
from gitkb.lessons.state.catalog import catalog_version, discards, hand_written_titles, lesson_versions, page_mentions
from gitkb.lessons.state.history import history_mentions, mention_keys
from gitkb.lessons.state.pending import added_by_hand, settled
from gitkb.store.cache import IN_LIST, get_state, set_state, uses_cache, writing
from gitkb.store.project import Project

# History and the pages each count a pattern in `tallies`. `highest` has the count that holds.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS tallies (
    id TEXT, in_history INTEGER, text TEXT, category TEXT, occurrences INTEGER, specs TEXT, since TEXT,
    PRIMARY KEY (id, in_history)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS highest (
    id TEXT PRIMARY KEY, text TEXT, category TEXT, occurrences INTEGER, specs TEXT, since TEXT
) WITHOUT ROWID;
"""
_COLUMNS = "id, text, category, occurrences, specs, since"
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
    db = project.cache.database("tallies", _SCHEMA)
    _catch_up(project, db)
    tallies = {tally.id: tally for tally in map(Tally._make, db.execute(f"SELECT {_COLUMNS} FROM highest"))}

    done = settled(project)
    by_hand = [mention for mention in added_by_hand(project) if mention.type == "pattern" and mention.id not in done]
    if by_hand:
        committed = history_mentions(project, {mention.id for mention in by_hand})
        for tally in _tally(project, [*committed, *by_hand]):
            tallies[tally.id] = tally

    discarded = discards(project)
    return [tally for tally in tallies.values() if tally.text and tally.id.lower() not in discarded]


def _catch_up(project: Project, db: sqlite3.Connection) -> None:
    current = {
        "categories": " ".join(project.config.categories),
        "pages": catalog_version(project),
        "history": mention_keys(project, "pattern"),
    }
    if all(get_state(db, key) == value for key, value in current.items()):
        return
    with writing(db):
        cached = {key: get_state(db, key) or "" for key in current}
        if cached["categories"] != current["categories"]:
            db.execute("DELETE FROM tallies")
            db.execute("DELETE FROM highest")
            set_state(db, "page versions", "")
            cached = dict.fromkeys(current, "")
        changed = _changed_ids(cached["history"], current["history"], " ")
        _count_again(project, db, changed, history_mentions(project, changed), in_history=True)
        if cached["pages"] != current["pages"]:
            changed |= _follow_pages(project, db)
        _keep_highest(db, changed)
        for key, value in current.items():
            set_state(db, key, value)


def _follow_pages(project: Project, db: sqlite3.Connection) -> set[str]:
    """Counts again the patterns whose pages have changed, and gives their ids."""
    versions = lesson_versions(project, "pattern")
    changed = _changed_ids(get_state(db, "page versions") or "", versions, "/")
    if changed:
        _count_again(project, db, changed, _patterns_on_pages(project, changed), in_history=False)
        set_state(db, "page versions", versions)
    return changed


def _count_again(
    project: Project, db: sqlite3.Connection, ids: set[str], mentions: Iterable[Mention], *, in_history: bool
) -> None:
    db.executemany("DELETE FROM tallies WHERE id = ? AND in_history = ?", [(id_, in_history) for id_ in ids])
    rows = [(*tally, in_history) for tally in _tally(project, mentions)]
    db.executemany(f"INSERT INTO tallies ({_COLUMNS}, in_history) VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def _keep_highest(db: sqlite3.Connection, ids: set[str]) -> None:
    """On a tie, history wins."""
    chosen = f"id {IN_LIST}"
    values = (json.dumps(list(ids)),)
    db.execute(f"DELETE FROM highest WHERE {chosen}", values)
    # SQLite takes the other columns from the row that has the maximum.
    query = f"SELECT {_COLUMNS}, max(2 * occurrences + in_history) FROM tallies WHERE {chosen} GROUP BY id"
    db.execute(f"INSERT INTO highest SELECT {_COLUMNS} FROM ({query})", values)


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
