"""The database that recall answers from. All of recall's SQL is in this package.

This module has what every answer needs: the schema, the entries and their cached doubts. `recall.opening` gives an
index that is up to date.
"""

import json
from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager
from typing import Literal

from gitkb.recall.model import Document, Doubts, Entry, Judgement, Origin
from gitkb.store.cache import IN_LIST, get_state, set_state, writing
from gitkb.store.fulltext.index import FULLTEXT_SCHEMA, FullText
from gitkb.store.mirror import MIRROR_SCHEMA
from gitkb.store.project import Project

_SCHEMA = f"""{MIRROR_SCHEMA}{FULLTEXT_SCHEMA}
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, entry TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS digests (key TEXT PRIMARY KEY, digest TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS anchors (
    path TEXT, key TEXT, kind TEXT NOT NULL, anchor_count INTEGER NOT NULL, PRIMARY KEY (path, key)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS anchors_by_key ON anchors (key);
CREATE INDEX IF NOT EXISTS globs ON anchors (kind) WHERE kind = 'glob';
CREATE TABLE IF NOT EXISTS sweeps (path TEXT, key TEXT, hash TEXT, PRIMARY KEY (path, hash, key)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS sweeps_by_key ON sweeps (key);
CREATE TABLE IF NOT EXISTS moves (old TEXT PRIMARY KEY, new TEXT, removal TEXT);
CREATE INDEX IF NOT EXISTS moves_by_new ON moves (new);
CREATE TABLE IF NOT EXISTS departures (path TEXT PRIMARY KEY, hash TEXT, successor TEXT);
CREATE TABLE IF NOT EXISTS verdicts (
    hash TEXT, subject TEXT, date TEXT, kind TEXT, target TEXT, target_subject TEXT, PRIMARY KEY (hash, kind, target)
);
CREATE TABLE IF NOT EXISTS doubts (key TEXT PRIMARY KEY, doubts TEXT NOT NULL, files TEXT NOT NULL);
"""

# What the index was last built from.
Checkpoint = Literal[
    "stamp",  # Everything that an answer about lessons depends on.
    "files",  # The part of that which is not history: pages, config and lines added to the buffer by hand.
    "buffer",  # The latest text of the buffer to which nobody had added a lesson.
    "tip",  # The commit at HEAD.
    "shape",  # The repository's `history_shape`.
    "wiki",  # The folder of the wiki's pages.
    "documents",  # Each of the team's own documents, with the paths that it names.
]

AnchorKind = Literal[
    "file",  # A file or folder of this worktree. Only these are followed through renames.
    "foreign",  # One of another worktree.
    "glob",
    "named",  # A word of the entry's text that looks like a path.
]


class Index:
    """Call the methods that change it inside `writing`."""

    def __init__(self, project: Project, *, current: bool) -> None:
        self.project = project
        self.current = current  # If not, its entries may be those of an earlier commit.
        self.db = project.cache.database("recall", _SCHEMA)
        self.fulltext = FullText(self.db)

    def writing(self) -> AbstractContextManager[None]:
        return writing(self.db)

    def checkpoint(self, name: Checkpoint) -> str | None:
        return get_state(self.db, name)

    def set_checkpoint(self, name: Checkpoint, value: str) -> None:
        set_state(self.db, name, value)

    def entry_keys(self, prefix: str = "") -> list[str]:
        rows = self.db.execute("SELECT key FROM entries WHERE key GLOB ?", (f"{prefix}*",))
        return [key for (key,) in rows]

    def entries(self, keys: Collection[str] | None = None) -> dict[str, Entry]:
        """Gives every entry, or those with these keys, in order of key."""
        if keys is None:
            rows = self.db.execute("SELECT key, entry FROM entries ORDER BY key")
        else:
            query = f"SELECT key, entry FROM entries WHERE key {IN_LIST} ORDER BY key"
            rows = self.db.execute(query, (json.dumps(list(keys)),))
        return {key: _entry_from_json(entry) for key, entry in rows}

    def entries_from(self, commit: str) -> list[Entry]:
        """Gives the entries whose lessons this commit holds."""
        rows = self.db.execute("SELECT entry FROM entries WHERE instr(entry, ?) ORDER BY key", (commit,))
        entries = [_entry_from_json(entry) for (entry,) in rows]
        return [entry for entry in entries if any(origin.commit == commit for origin in entry.origins)]

    def body(self, key: str) -> str:
        row = self.db.execute("SELECT body FROM entries WHERE key = ?", (key,)).fetchone()
        return row[0] if row else ""

    def renames(self) -> dict[str, str]:
        """Gives the present name of each anchor that has moved."""
        return dict(self.db.execute("SELECT old, new FROM moves WHERE new IS NOT NULL"))

    def add(self, document: Document) -> None:
        entry = document.entry
        row = (entry.key, _entry_to_json(entry), document.body)
        self.db.execute("INSERT INTO entries (key, entry, body) VALUES (?, ?, ?)", row)
        searched = " ".join([document.body, entry.category, *entry.keywords, *entry.anchors, *entry.lessons])
        self.fulltext.add(entry.key, entry.title, searched, filter_labels(entry.type, entry.category))
        self._add_anchors(document)

    def _add_anchors(self, document: Document) -> None:
        entry = document.entry
        kinds: dict[str, AnchorKind] = dict.fromkeys(document.named_paths, "named")
        for path in entry.anchors:
            kinds[path] = _anchor_kind(entry, path)
        rows = []
        for path, kind in kinds.items():
            # A path that the text names counts as if it were the entry's only one.
            anchor_count = 1 if path in document.named_paths else len(entry.anchors)
            rows.append((path, entry.key, kind, anchor_count))
        self.db.executemany("INSERT INTO anchors (path, key, kind, anchor_count) VALUES (?, ?, ?, ?)", rows)

    def remove(self, key: str) -> None:
        for table in ("entries", "digests", "anchors", "sweeps", "doubts"):
            self.db.execute(f"DELETE FROM {table} WHERE key = ?", (key,))
        self.fulltext.remove(key)

    def digests(self) -> dict[str, str]:
        """Gives, by key, the digest of what each page and pending lesson was indexed from."""
        return dict(self.db.execute("SELECT key, digest FROM digests"))

    def add_digests(self, digests: Mapping[str, str]) -> None:
        self.db.executemany("INSERT INTO digests (key, digest) VALUES (?, ?)", digests.items())

    def cached_doubts(self, keys: Collection[str]) -> dict[str, Doubts]:
        """Gives the doubts by key. An entry that has not been judged yet is left out."""
        rows = self.db.execute(f"SELECT key, doubts FROM doubts WHERE key {IN_LIST}", (json.dumps(list(keys)),))
        return {key: json.loads(doubts) for key, doubts in rows}

    def cache_doubts(self, judged: Mapping[str, Judgement]) -> None:
        rows = [(key, json.dumps(each.doubts), json.dumps(each.files)) for key, each in judged.items()]
        self.db.executemany("REPLACE INTO doubts (key, doubts, files) VALUES (?, ?, ?)", rows)

    def forget_doubts_about(self, paths: Collection[str]) -> None:
        query = f"DELETE FROM doubts WHERE EXISTS (SELECT 1 FROM json_each(files) WHERE value {IN_LIST})"
        self.db.execute(query, (json.dumps(list(paths)),))

    def forget_doubts(self) -> None:
        self.db.execute("DELETE FROM doubts")


def filter_labels(kind: str | None, category: str | None) -> list[str]:
    """Gives the full-text labels that an entry of this type and category carries."""
    labels = []
    if kind:
        labels.append(f"type {kind}")
    if category:
        labels.append(f"category {category}")
    return labels


def _entry_to_json(entry: Entry) -> str:
    fields = entry._asdict()
    fields["origins"] = [origin._asdict() for origin in entry.origins]
    return json.dumps(fields)


def _entry_from_json(stored: str) -> Entry:
    fields = json.loads(stored)
    fields["origins"] = [Origin(**origin) for origin in fields["origins"]]
    return Entry(**fields)


def _anchor_kind(entry: Entry, path: str) -> AnchorKind:
    if "*" in path:
        return "glob"
    return "foreign" if entry.branch else "file"
