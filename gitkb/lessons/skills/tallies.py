"""How often each pattern occurs, and where. Cached, so that a commit counts only the patterns that it changes."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gitkb.lessons.model import Mention, occurrences_by_id, stated_category
from gitkb.lessons.state.catalog import catalog_version, discards, hand_written_titles, page_mentions
from gitkb.lessons.state.history import history_mentions, mention_keys
from gitkb.lessons.state.pending import added_by_hand, settled
from gitkb.store.cache import get_state, set_state, uses_cache, writing
from gitkb.store.project import Project

_SCHEMA = """
CREATE TABLE IF NOT EXISTS tallies (
    id TEXT, in_history INTEGER, text TEXT, category TEXT, occurrences INTEGER, specs TEXT, since TEXT,
    PRIMARY KEY (id, in_history)
) WITHOUT ROWID;
"""
_UNDATED = "~"  # Sorts after every date.


class Tally(NamedTuple):
    id: str
    text: str
    category: str | None  # Only as stated.
    occurrences: int
    specs: str  # One to a line.
    since: str


@uses_cache
def pattern_tallies(project: Project) -> list[Tally]:
    """Every pattern that is not discarded. History and the pages each count it, and the higher count holds."""
    db = project.cache.database("tallies", _SCHEMA)
    _catch_up(project, db)
    # SQLite takes the other columns from the row that has the maximum.
    query = "SELECT id, text, category, occurrences, specs, since, max(2 * occurrences + in_history) FROM tallies"
    tallies = {row[0]: Tally._make(row[:-1]) for row in db.execute(f"{query} GROUP BY id")}
    done = settled(project)
    if by_hand := [m for m in added_by_hand(project) if m.type == "pattern" and m.id not in done]:
        committed = history_mentions(project, {mention.id for mention in by_hand})
        tallies |= {tally.id: tally for tally in _counted(project, [*committed, *by_hand])}
    discarded = discards(project)
    return [tally for tally in tallies.values() if tally.text and tally.id.lower() not in discarded]


def _catch_up(project: Project, db: sqlite3.Connection) -> None:
    categories = " ".join(project.config.categories)
    now = {"categories": categories, "pages": catalog_version(project), "history": mention_keys(project, "pattern")}
    if all(get_state(db, key) == value for key, value in now.items()):
        return
    with writing(db):
        before = {key: get_state(db, key) or "" for key in now}
        if before["categories"] != categories:
            db.execute("DELETE FROM tallies")
            before |= {"pages": "", "history": ""}
        if before["pages"] != now["pages"]:
            db.execute("DELETE FROM tallies WHERE NOT in_history")
            _store(db, _counted(project, _on_pages(project)), in_history=False)
        changed = {key.partition(":")[0] for key in set(before["history"].split()) ^ set(now["history"].split())}
        db.executemany("DELETE FROM tallies WHERE id = ? AND in_history", ((id_,) for id_ in changed))
        _store(db, _counted(project, history_mentions(project, changed)), in_history=True)
        for key, value in now.items():
            set_state(db, key, value)


def _on_pages(project: Project) -> Iterator[Mention]:
    yield from page_mentions(project, "pattern")
    for name, category, title in hand_written_titles(project, "pattern"):
        yield Mention(name.rpartition("/")[2][:-3], "pattern", title, category)


def _counted(project: Project, mentions: Iterable[Mention]) -> Iterator[Tally]:
    for id_, found in occurrences_by_id(mentions).items():
        specs = "\n".join({mention.spec: None for mention in found})
        category = stated_category(found, project.config.categories)
        yield Tally(id_, found[0].text, category, len(found), specs, found[0].date or _UNDATED)


def _store(db: sqlite3.Connection, tallies: Iterable[Tally], *, in_history: bool) -> None:
    rows = [(tally.id, in_history, *tally[1:]) for tally in tallies]
    db.executemany("INSERT INTO tallies VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
