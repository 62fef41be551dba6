"""The cache that recall reads. When nothing has changed, opening it costs one look at the pages and one at git."""

import json
import os
import zlib
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from gitkb.git.repository import Worktree
from gitkb.lessons.state.catalog import catalog_version
from gitkb.recall.model import WIKI, Entry, Origin
from gitkb.recall.settings import recall_settings
from gitkb.store.cache import get_state, set_state, writing
from gitkb.store.fulltext.index import FULLTEXT_SCHEMA, FullText
from gitkb.store.mirror import MIRROR_SCHEMA, mirror
from gitkb.store.project import Project
from gitkb.wiki.location import find_vault

_SCHEMA = f"""{MIRROR_SCHEMA}{FULLTEXT_SCHEMA}
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, entry TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS digests (key TEXT PRIMARY KEY, digest TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS anchors (
    path TEXT, key TEXT, kind TEXT NOT NULL, among INTEGER NOT NULL, PRIMARY KEY (path, key)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS anchors_by_key ON anchors (key);
CREATE INDEX IF NOT EXISTS globs ON anchors (kind) WHERE kind = 'glob';
CREATE TABLE IF NOT EXISTS moves (old TEXT PRIMARY KEY, new TEXT, removal TEXT);
CREATE INDEX IF NOT EXISTS moves_by_new ON moves (new);
CREATE TABLE IF NOT EXISTS departures (path TEXT PRIMARY KEY, hash TEXT, successor TEXT);
CREATE TABLE IF NOT EXISTS verdicts (
    hash TEXT, subject TEXT, date TEXT, kind TEXT, target TEXT, target_subject TEXT, PRIMARY KEY (hash, kind, target)
);
CREATE TABLE IF NOT EXISTS doubts (key TEXT PRIMARY KEY, doubts TEXT NOT NULL);
"""
IN_LIST = "IN (SELECT value FROM json_each(?))"


class Document(NamedTuple):
    """An entry with what only the index needs of it."""

    entry: Entry
    body: str
    named_paths: Sequence[str] = ()  # Words of its text that look like paths, and may be none.


class Index:
    def __init__(self, project: Project, *, current: bool) -> None:
        self.project = project
        self.current = current  # If not, it answers from what it has and asks git nothing.
        self.db = project.cache.database("recall", _SCHEMA)
        self.fulltext = FullText(self.db)

    def entries(self, keys: Collection[str] | None = None) -> dict[str, Entry]:
        """Every entry, or those with these keys."""
        query = f"SELECT entry FROM entries {'' if keys is None else f'WHERE key {IN_LIST}'} ORDER BY key"
        rows = self.db.execute(query, [] if keys is None else [json.dumps(list(keys))])
        entries = (Entry(*json.loads(entry)) for (entry,) in rows)
        return {entry.key: entry._replace(origins=list(map(Origin._make, entry.origins))) for entry in entries}

    def body(self, key: str) -> str:
        row = self.db.execute("SELECT body FROM entries WHERE key = ?", (key,)).fetchone()
        return row[0] if row else ""

    def renames(self) -> dict[str, str]:
        """What each file that has moved is called now."""
        return dict(self.db.execute("SELECT old, new FROM moves WHERE new IS NOT NULL"))

    def add(self, document: Document) -> None:
        entry, body, named_paths = document
        self.db.execute("INSERT INTO entries VALUES (?, ?, ?)", (entry.key, json.dumps(entry), body))
        searched = " ".join([body, entry.category, *entry.keywords, *entry.anchors, *entry.lessons])
        self.fulltext.add(entry.key, entry.title, searched, filter_labels(entry.type, entry.category))
        kinds = dict.fromkeys(named_paths, "named") | {path: _anchor_kind(entry, path) for path in entry.anchors}
        rows = [
            (path, entry.key, kind, 1 if path in named_paths else len(entry.anchors)) for path, kind in kinds.items()
        ]
        self.db.executemany("INSERT INTO anchors VALUES (?, ?, ?, ?)", rows)

    def remove(self, key: str) -> None:
        for table in ("entries", "digests", "anchors"):
            self.db.execute(f"DELETE FROM {table} WHERE key = ?", (key,))
        self.fulltext.remove(key)


def filter_labels(kind: str | None, category: str | None) -> list[str]:
    return [f"{name} {value}" for name, value in (("type", kind), ("category", category)) if value]


def open_index(project: Project) -> Index:
    """Call it from a function marked with `uses_cache`."""
    return project.repo.remember("recall", lambda: _caught_up(project))


def _caught_up(project: Project) -> Index:
    index = Index(project, current=True)
    settings = recall_settings(project)
    siblings = _siblings(project) if settings.worktrees else []
    stamp = _stamp(project, siblings)
    if get_state(index.db, "stamp") != stamp:
        from gitkb.recall.update import update

        with writing(index.db):
            if get_state(index.db, "stamp") != stamp:  # Another process may have done it while this one waited.
                update(index, siblings)
                set_state(index.db, "stamp", stamp)
    _follow_wiki(index, wanted=settings.wiki)
    return index


def _stamp(project: Project, siblings: Iterable[Worktree]) -> str:
    """Changes whenever an answer about lessons may have."""
    try:
        status = os.stat(project.root / project.config.buffer)
        buffer = (status.st_ctime_ns, status.st_size)
    except OSError:
        buffer = None
    config = zlib.crc32(project.config.file.text.encode())
    tips = [(sibling.head, sibling.branch) for sibling in siblings]
    return ascii((project.repo.head, project.repo.history_shape, catalog_version(project), buffer, config, tips))


def _siblings(project: Project) -> list[Worktree]:
    """The other worktrees that may hold lessons of their own. An exploration's sandboxes hold nobody's."""
    if not (project.repo.common_dir / "worktrees").is_dir():
        return []
    return [
        worktree
        for worktree in project.repo.worktrees()
        if worktree.head not in (None, project.repo.head) and not worktree.path.match(".local/*/tmp/iter*")
    ]


def _follow_wiki(index: Index, *, wanted: bool) -> None:
    project, db = index.project, index.db
    vault = find_vault(project) if wanted else None
    folder = (vault / "wiki").relative_to(project.root).as_posix() if vault else ""
    if (get_state(db, "wiki") or "") != folder:
        _forget_wiki(index, folder)

    def learn(name: str, data: bytes | None) -> None:
        from gitkb.recall.documents import wiki_document

        if data and (document := wiki_document(folder, name, data)):
            index.add(document)

    if vault:
        mirror(project, db, folder, vault / "wiki", forget=lambda name: index.remove(f"{WIKI} {name}"), learn=learn)


def _forget_wiki(index: Index, folder: str) -> None:
    db = index.db
    with writing(db):
        for (name,) in db.execute("SELECT name FROM mirrored").fetchall():
            index.remove(f"{WIKI} {name}")
        db.execute("DELETE FROM mirrored")
        set_state(db, f"fingerprint:{folder}", "")
        set_state(db, "wiki", folder)


def _anchor_kind(entry: Entry, path: str) -> str:
    return "glob" if "*" in path else "foreign" if entry.branch else "file"
