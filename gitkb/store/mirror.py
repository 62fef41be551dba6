"""Keeps a cache in step with a folder of Markdown files, reading only the files that changed."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path

from gitkb.git.command import literal
from gitkb.store.cache import get_state, set_state, writing
from gitkb.store.project import Project
from gitkb.store.stamps import SUFFIXES, fingerprint_ahead, fingerprint_of, scan

MAX_PAGE_BYTES = 1 << 20

# Put it in the schema of any database that is given to `mirror`.
MIRROR_SCHEMA = """
CREATE TABLE IF NOT EXISTS mirrored (
    folder TEXT, name TEXT, stamp INTEGER NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (folder, name)
) WITHOUT ROWID;
"""

_WORTH_A_GLANCE = 1000  # Files. With fewer, looking at each takes no time.


class Folder:
    """The Markdown files under a folder, by name relative to it. Links and hidden files are left out."""

    def __init__(self, project: Project, path: Path) -> None:
        self.path = path
        self._repo = project.repo
        self._blobs = self._left_out_by_sparse_checkout()
        self.stamps = {name: int(blob[:15], 16) for name, blob in self._blobs.items()}
        self.is_flat = scan(str(path), self.stamps) and not self._blobs

    def _left_out_by_sparse_checkout(self) -> dict[str, str]:
        if not self._repo.is_sparse or not self.path.is_relative_to(self._repo.root):
            return {}
        folder = self.path.relative_to(self._repo.root).as_posix()
        entries = (entry.split("\t", 1) for entry in self._repo.git.fields("ls-files", "-tsz", "--", literal(folder)))
        return {
            path[len(folder) + 1 :]: facts.split()[2]
            for facts, path in entries
            if facts.startswith("S 100") and path.endswith(SUFFIXES) and not (self._repo.root / path).exists()
        }

    def read(self, names: list[str]) -> Iterator[tuple[str, bytes | None]]:
        """Each file's contents; None for one that is over the size limit or cannot be read."""
        in_index = [name for name in names if name in self._blobs]
        blobs = self._repo.read_blobs([self._blobs[name] for name in in_index], MAX_PAGE_BYTES)
        yield from zip(in_index, blobs, strict=True)
        for name in names:
            if name not in self._blobs:
                try:
                    with open(f"{self.path}/{name}", "rb") as file:
                        data = file.read() if os.fstat(file.fileno()).st_size <= MAX_PAGE_BYTES else None
                except OSError:
                    data = None
                yield name, data


def mirror(
    project: Project,
    db: sqlite3.Connection,
    label: str,
    path: Path,
    *,
    forget: Callable[[str], None],
    learn: Callable[[str, bytes | None], None],
) -> None:
    """Calls `forget(name)` for each file that changed or went, and `learn(name, contents)` for each changed or new.

    Both run inside the transaction that records the change. `label` names the folder in `db`.
    """
    listing = f"{path} {path.stat().st_ctime_ns}" if path.is_dir() else ""
    if project.trust_folder_timestamp and listing and get_state(db, f"listing:{label}") == listing:
        return
    ahead = fingerprint_ahead(str(path))
    if ahead and not project.repo.is_sparse and get_state(db, f"fingerprint:{label}") == ahead:
        return
    folder = Folder(project, path)
    fingerprint = fingerprint_of(folder.stamps)
    if len(folder.stamps) < _WORTH_A_GLANCE or not folder.is_flat:
        listing = ""
    if (get_state(db, f"fingerprint:{label}"), get_state(db, f"listing:{label}")) == (fingerprint, listing):
        return
    with writing(db):
        set_state(db, f"listing:{label}", listing)
        stamps = dict(db.execute("SELECT name, stamp FROM mirrored WHERE folder = ?", (label,)))
        for name in stamps.keys() - folder.stamps.keys():
            db.execute("DELETE FROM mirrored WHERE folder = ? AND name = ?", (label, name))
            forget(name)
        touched = sorted(name for name, stamp in folder.stamps.items() if stamps.get(name) != stamp)
        for name, data in project.reporter.track(folder.read(touched), "Reading pages", len(touched)):
            digest = _digest(data)
            before = db.execute("SELECT digest FROM mirrored WHERE folder = ? AND name = ?", (label, name)).fetchone()
            db.execute("REPLACE INTO mirrored VALUES (?, ?, ?, ?)", (label, name, folder.stamps[name], digest))
            if before != (digest,):
                if before:
                    forget(name)
                learn(name, data)
        set_state(db, f"fingerprint:{label}", fingerprint)


def forget_folder(db: sqlite3.Connection, label: str) -> None:
    """Makes the next `mirror` of this folder learn every file. Call it inside `writing`."""
    db.execute("DELETE FROM mirrored WHERE folder = ?", (label,))
    set_state(db, f"fingerprint:{label}", "")
    set_state(db, f"listing:{label}", "")


def _digest(data: bytes | None) -> str:
    import hashlib

    return "unread" if data is None else hashlib.sha256(data).hexdigest()[:20]
