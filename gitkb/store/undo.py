"""The record that lets a failed or killed transaction be undone.

A transaction starts only when its paths match HEAD, so undoing it means making them match HEAD again, and needs no
backups. Digests tell its own bytes from those that a hook or a person wrote meanwhile, which are never discarded.
"""

import json
import os
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gitkb.errors import GitkbError
from gitkb.git.command import GitError, literal, nul_joined
from gitkb.git.repository import Repository
from gitkb.store.files import inside, temporary_for, write_atomically
from gitkb.store.processes import is_running_git

_WAIT_SECONDS = 60
# Git takes its locks as it starts. One made later than this belongs to somebody else's command.
_LOCKING_SECONDS = 3


class _Recorded(NamedTuple):
    """A digest of None stands for no file."""

    pid: int
    head: str | None
    written: Mapping[str, str | None]
    before: Mapping[str, str | None]


class UndoRecord:
    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        # Beside the cache, not in it: deleting the cache must lose nothing.
        self._file = repo.git_dir / "gitkb-transaction"
        self._git_marker = repo.git_dir / "gitkb-transaction-git"

    def open(self, contents: Mapping[str, bytes | None]) -> None:
        record = {
            "pid": os.getpid(),
            "head": self._repo.head,
            "paths": {name: _digest(data) for name, data in contents.items()},
            "before": {name: self._digest_on_disk(name) for name in contents},
        }
        write_atomically(self._file, json.dumps(record).encode())

    def close(self) -> None:
        self._file.unlink(missing_ok=True)

    def paths(self) -> Collection[str]:
        """The paths of a transaction that is running or was interrupted."""
        return self._read().written.keys()

    def _read(self) -> _Recorded:
        try:
            record = json.loads(self._file.read_bytes())
            return _Recorded(record["pid"], record.get("head"), record["paths"], record.get("before", {}))
        except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
            return _Recorded(0, None, {}, {})

    def git(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> None:
        """Runs a git command that takes locks, leaving a note of which process they belong to."""
        with self._git_marker.open("w") as marker, self._repo.git.start(*args, env=env) as process:
            marker.write(str(process.pid))
            marker.flush()
            output, said = process.communicate(stdin)
        if process.returncode < 0:
            self._recover_from_killed_git()
        self._git_marker.unlink(missing_ok=True)
        if process.returncode:
            raise GitError(args, output + said)

    def roll_back(self) -> None:
        """Undoes the transaction that has just failed. A file that changed under it is moved aside first.

        Left in place, a page that a hook merely reformatted would settle its lessons without being committed.
        """
        record = self._uncommitted_part()
        edited = self._edited(record)
        if edited:
            self._move_aside(edited)
        self._restore(list(record.written))
        self.close()

    def undo_interrupted(self) -> None:
        """Undoes a killed transaction. Days may have passed, so what was edited, moved or removed since stays so."""
        record = self._uncommitted_part()
        in_head = self._entries_at(self._repo.head, record.written) if record.written else {}
        untouched = []
        for name, digest in record.written.items():
            on_disk = self._digest_on_disk(name)
            if on_disk == digest or (on_disk is None and name not in in_head):
                untouched.append(name)
        self._restore(untouched)
        for name in self._edited(record):
            self._repo.reporter.warn(
                f"{name} was edited after an interrupted gitkb wrote it; it is kept as it is, for you to commit"
            )
        self.close()

    def _uncommitted_part(self) -> _Recorded:
        """Clears up after the writer, and leaves out the paths that a commit, its own or a later one, has changed."""
        self._recover_from_killed_git()
        record = self._read()
        if not record.written:
            return record
        for name in record.written:
            path = inside(self._repo.root, name)
            with suppress(OSError):
                temporary_for(path, record.pid).unlink()
        self._repo.forget()
        if not record.head or record.head == self._repo.head or not self._repo.resolve(record.head):
            return record
        old = self._entries_at(record.head, record.written)
        new = self._entries_at(self._repo.head, record.written)
        written = {name: digest for name, digest in record.written.items() if old.get(name) == new.get(name)}
        return record._replace(written=written)

    def _edited(self, record: _Recorded) -> list[str]:
        """Lists the files that hold neither what the transaction found nor what it wrote."""
        edited = []
        for name, digest in record.written.items():
            if self._digest_on_disk(name) not in (None, digest, record.before.get(name)):
                edited.append(name)
        return edited

    def _digest_on_disk(self, name: str) -> str | None:
        path = self._repo.root / name
        return _digest(path.read_bytes()) if path.is_file() else None

    def _move_aside(self, names: list[str]) -> None:
        import shutil
        import tempfile

        parent = self._repo.common_dir / "gitkb-kept"
        parent.mkdir(exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-"), dir=parent))
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(inside(self._repo.root, name), folder / name)
        if len(names) == 1:
            said = f"{names[0]} was edited while gitkb ran; that version is kept as {folder / names[0]}"
        else:
            said = f"{len(names):,} files were edited while gitkb ran; those versions are kept under {folder}"
        self._repo.reporter.warn(said)

    def _entries_at(self, commit: str | None, names: Collection[str]) -> dict[str, str]:
        """Gives git's line for each file in these files' folders, by path."""
        listing = self._repo.git.fields("ls-tree", "-rz", commit, "--", *_folders(names)) if commit else []
        return {entry.split("\t", 1)[1]: entry for entry in listing}

    def _restore(self, names: list[str]) -> None:
        if not names:
            return
        repo = self._repo
        in_head = self._entries_at(repo.head, names)
        kept = [name for name in names if name in in_head]
        added = [name for name in names if name not in in_head]
        for name in added:
            remove_with_empty_folders(repo.root, name)
        staged = set(repo.git.fields("ls-files", "-z", "--", *_folders(names))).intersection(added)
        # Only when needed: the failure being undone may be that somebody else holds the index's lock.
        if staged:
            self.git("update-index", "--force-remove", "-z", "--stdin", stdin=nul_joined(staged))
        if kept:
            self.git("update-index", "-z", "--index-info", stdin=nul_joined(in_head[name] for name in kept))
            self.git("checkout-index", "--force", "--index", "-z", "--stdin", stdin=nul_joined(kept))

    def _recover_from_killed_git(self) -> None:
        """Waits for a git that outlived its gitkb, then removes the locks that a killed one left."""
        if not self._git_marker.exists():
            return
        pid = int(self._git_marker.read_text() or 0)
        started = self._git_marker.stat().st_mtime
        _wait_for_git(pid)
        _remove_locks_of_git(self._repo, pid, started)
        self._git_marker.unlink()


def _folders(names: Collection[str]) -> list[str]:
    return sorted({literal(os.path.dirname(name) or name) for name in names})


def _wait_for_git(pid: int) -> None:
    deadline = time.monotonic() + _WAIT_SECONDS
    while is_running_git(pid):
        if time.monotonic() > deadline:
            raise GitkbError(f"git (process {pid}) is still working for an interrupted gitkb", "wait, or end it")
        time.sleep(0.05)


def _remove_locks_of_git(repo: Repository, pid: int, started: float) -> None:
    own_lock = repo.git_dir / f"next-index-{pid}.lock"  # `git commit --only` holds it from start to end.
    was_committing = own_lock.exists()
    locks = [
        repo.git_dir / "index.lock",
        repo.git_dir / "HEAD.lock",
        repo.common_dir / f"refs/heads/{repo.branch}.lock",
        repo.common_dir / "reftable/tables.list.lock",
        own_lock,
    ]
    for lock in locks:
        with suppress(FileNotFoundError, NotADirectoryError):
            seconds_after_start = lock.stat().st_mtime - started
            if seconds_after_start > -1 and (was_committing or seconds_after_start < _LOCKING_SECONDS):
                lock.unlink()


def remove_with_empty_folders(root: Path, name: str) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        (root / name).unlink()
    with suppress(OSError):
        for folder in Path(name).parents[:-1]:
            (root / folder).rmdir()


def _digest(data: bytes | None) -> str | None:
    import hashlib

    return None if data is None else hashlib.sha256(data).hexdigest()
