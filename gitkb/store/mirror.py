"""Keeps a cache in step with a folder of Markdown files, reading only the files that changed."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path

from gitkb.git.command import literal
from gitkb.store.cache import get_state, set_state, writing
from gitkb.store.lookahead import fingerprint_ahead, request_snapshot
from gitkb.store.project import Project
from gitkb.store.stamps import SUFFIXES, fingerprint_of, path_stamp, scan

MAX_PAGE_BYTES = 1 << 20

# Put it in the schema of any database that is given to `mirror`.
MIRROR_SCHEMA = """
CREATE TABLE IF NOT EXISTS mirrored (
    folder TEXT, name TEXT, stamp INTEGER NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (folder, name)
) WITHOUT ROWID;
"""

_MANY_FILES = 1000  # With fewer, looking at each takes no time.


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
        blobs = {}
        for entry in self._repo.git.fields("ls-files", "-tsz", "--", literal(folder)):
            facts, path = entry.split("\t", 1)
            is_skipped_file = facts.startswith("S 100")
            if is_skipped_file and path.endswith(SUFFIXES) and not (self._repo.root / path).exists():
                blobs[path[len(folder) + 1 :]] = facts.split()[2]
        return blobs

    def read(self, names: list[str]) -> Iterator[tuple[str, bytes | None]]:
        """Yields each file's contents; None for one that is over the size limit or cannot be read."""
        in_index = [name for name in names if name in self._blobs]
        blobs = self._repo.read_blobs([self._blobs[name] for name in in_index], MAX_PAGE_BYTES)
        yield from zip(in_index, blobs, strict=True)
        for name in names:
            if name not in self._blobs:
                yield name, self._read_from_disk(name)

    def _read_from_disk(self, name: str) -> bytes | None:
        try:
            with open(f"{self.path}/{name}", "rb") as file:
                if os.fstat(file.fileno()).st_size > MAX_PAGE_BYTES:
                    return None
                return file.read()
        except OSError:
            return None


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
    listing_key, fingerprint_key = f"listing:{label}", f"fingerprint:{label}"
    listing = f"{path} {path_stamp(path)}"
    if project.trust_folder_timestamp and get_state(db, listing_key) == listing:
        return
    is_all_on_disk = not project.repo.is_sparse
    ahead = fingerprint_ahead(path)
    if ahead and is_all_on_disk and get_state(db, fingerprint_key) == ahead:
        return

    folder = Folder(project, path)
    fingerprint = fingerprint_of(folder.stamps)
    is_large = len(folder.stamps) >= _MANY_FILES
    if not (is_large and folder.is_flat):
        listing = ""
    is_unchanged = get_state(db, fingerprint_key) == fingerprint
    # Only once the folder has come to rest, so that no command pays for both reading and a snapshot.
    if is_unchanged and is_large and is_all_on_disk and not project.is_library:
        from gitkb.store.snapshots import Snapshot

        request_snapshot(Snapshot(project.repo.git_dir, path, fingerprint))
    if is_unchanged and get_state(db, listing_key) == listing:
        return
    with writing(db):
        _apply_changes(project, db, label, folder, forget, learn)
        set_state(db, listing_key, listing)
        set_state(db, fingerprint_key, fingerprint)


def forget_folder(db: sqlite3.Connection, label: str) -> None:
    """Makes the next `mirror` of this folder learn every file. Call it inside `writing`."""
    db.execute("DELETE FROM mirrored WHERE folder = ?", (label,))
    set_state(db, f"fingerprint:{label}", "")
    set_state(db, f"listing:{label}", "")


def _apply_changes(
    project: Project,
    db: sqlite3.Connection,
    label: str,
    folder: Folder,
    forget: Callable[[str], None],
    learn: Callable[[str, bytes | None], None],
) -> None:
    known = dict(db.execute("SELECT name, stamp FROM mirrored WHERE folder = ?", (label,)))
    for name in known.keys() - folder.stamps.keys():
        db.execute("DELETE FROM mirrored WHERE folder = ? AND name = ?", (label, name))
        forget(name)
    touched = sorted(name for name, stamp in folder.stamps.items() if known.get(name) != stamp)
    for name, data in project.reporter.track(folder.read(touched), "Reading pages", len(touched)):
        digest = _digest(data)
        before = db.execute("SELECT digest FROM mirrored WHERE folder = ? AND name = ?", (label, name)).fetchone()
        db.execute("REPLACE INTO mirrored VALUES (?, ?, ?, ?)", (label, name, folder.stamps[name], digest))
        if before == (digest,):
            continue
        if before:
            forget(name)
        learn(name, data)


def _digest(data: bytes | None) -> str:
    import hashlib

    return "unread" if data is None else hashlib.sha256(data).hexdigest()[:20]
