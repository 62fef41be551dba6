"""The record that lets a failed or killed transaction be undone.

A transaction starts only when its paths match HEAD, so undoing it means making them match HEAD again. That is
also right when its commit did land, and it needs no backups.
"""

import json
import os
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from gitkb.errors import GitkbError
from gitkb.git.command import GitError, literal, nul_joined
from gitkb.git.repository import Repository
from gitkb.store.files import inside, temporary_for, write_atomically
from gitkb.store.processes import is_running_git

_WAIT_SECONDS = 60
# Git takes its locks as it starts. One made later than this belongs to somebody else's command.
_LOCKING_SECONDS = 3


class UndoRecord:
    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        # Beside the cache, not in it: deleting the cache must lose nothing.
        self._file = repo.git_dir / "gitkb-transaction"
        self._git_marker = repo.git_dir / "gitkb-transaction-git"

    def open(self, contents: Mapping[str, bytes | None]) -> None:
        record = {"pid": os.getpid(), "paths": {path: _digest(data) for path, data in contents.items()}}
        write_atomically(self._file, json.dumps(record).encode())

    def close(self) -> None:
        self._file.unlink(missing_ok=True)

    def paths(self) -> Collection[str]:
        """The paths of a transaction that is running or was interrupted."""
        return self._read()[1].keys()

    def _read(self) -> tuple[int, dict[str, str | None]]:
        try:
            record = json.loads(self._file.read_bytes())
            return record["pid"], record["paths"]
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return 0, {}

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

    def undo(self, *, keep_edits: bool) -> None:
        """With `keep_edits`, a file that somebody changed since the transaction wrote it is left alone."""
        self._recover_from_killed_git()
        pid, written = self._read()
        ours = []
        for name, digest in written.items():
            path = inside(self._repo.root, name)
            with suppress(OSError):
                temporary_for(path, pid).unlink()
            if not keep_edits or not path.is_file() or _digest(path.read_bytes()) == digest:
                ours.append(name)
        if ours:
            self._restore(ours)
        self.close()

    def _restore(self, names: list[str]) -> None:
        repo = self._repo
        repo.forget()
        folders = sorted({literal(os.path.dirname(name) or name) for name in names})
        listing = repo.git.fields("ls-tree", "-rz", repo.head, "--", *folders) if repo.head else []
        in_head = {entry.split("\t", 1)[1]: entry for entry in listing}
        kept = [name for name in names if name in in_head]
        added = [name for name in names if name not in in_head]
        for name in added:
            remove_with_empty_folders(repo.root, name)
        staged = set(repo.git.fields("ls-files", "-z", "--", *folders)).intersection(added)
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
