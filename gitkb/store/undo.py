"""The record that lets a failed or killed transaction be undone.

A transaction starts only when its paths match HEAD, so undoing it means making them match HEAD again, and needs no
backups. Digests tell its own bytes from those that a hook or a person wrote meanwhile, which are never discarded.
"""

import json
import os
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gitkb.git.command import GitError, literal, nul_joined
from gitkb.git.repository import Repository
from gitkb.store.files import inside, remove_with_empty_folders, temporary_for, write_atomically
from gitkb.store.git_locks import remove_locks_of_git, wait_for_git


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
        self._applied_marker = repo.git_dir / "gitkb-transaction-applied"

    def open(self, contents: Mapping[str, bytes | None]) -> None:
        record = {
            "pid": os.getpid(),
            "head": self._repo.head,
            "paths": {name: _digest(data) for name, data in contents.items()},
            "before": {name: self._digest_on_disk(name) for name in contents},
        }
        write_atomically(self._file, json.dumps(record).encode())

    def note_applied(self) -> None:
        """Records that every file is written, so that one which is missing later was moved or removed by somebody."""
        self._applied_marker.touch()

    def close(self) -> None:
        self._applied_marker.unlink(missing_ok=True)
        self._file.unlink(missing_ok=True)

    def paths(self) -> Collection[str]:
        """Gives the paths of a transaction that is running or was interrupted."""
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
        self._applied_marker.unlink(missing_ok=True)
        record = self._uncommitted_part()
        edited = self._edited(record)
        if edited:
            self._move_aside(edited)
        self._restore(list(record.written))
        self.close()

    def undo_interrupted(self) -> None:
        """Undoes a killed transaction. Days may have passed, so what was edited, moved or removed since stays so."""
        record = self._uncommitted_part()
        if record.written:
            self._undo_what_nobody_touched(record)
        self.close()

    def _undo_what_nobody_touched(self, record: _Recorded) -> None:
        warn = self._repo.reporter.warn
        edited = sorted({*self._edited(record), *self._edited_in_index(record)})
        for name in edited:
            warn(f"{name} was edited after an interrupted gitkb wrote it; it is kept as it is, for you to commit")

        on_disk = {name: self._digest_on_disk(name) for name in record.written}
        missing = {name for name, digest in on_disk.items() if digest is None}
        deleted = sorted(name for name in missing if record.written[name] is None)
        was_moved = self._applied_marker.exists() and len(missing) > len(deleted)
        # The text of a deleted page went into the others. Bringing it back beside them would double it.
        if deleted and (edited or was_moved):
            names = ", ".join(deleted)
            warn(f"an interrupted gitkb removed {names}; that stays so, for you to commit with your changes")
            return

        self._applied_marker.unlink(missing_ok=True)
        in_head = self._entries_at(self._repo.head, record.written)
        as_written = {name for name, digest in record.written.items() if on_disk[name] == digest}
        self._restore(sorted(as_written.union(missing.difference(in_head)).difference(edited)))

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

    def _edited_in_index(self, record: _Recorded) -> Iterator[str]:
        """Yields the files whose staged text is somebody's own, and is in no other place."""
        git = self._repo.git
        status = ("--no-optional-locks", "status", "--porcelain", "-z", "-uno", "--no-renames")
        for entry in git.fields(*status, "--", *_folders(record.written)):
            state, name = entry[:2], entry[3:]
            if name in record.written and state in ("AM", "AD", "MM", "MD"):
                staged = git.run("cat-file", "blob", f":0:{name}")
                if _digest(staged) != record.written[name]:
                    yield name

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
        wait_for_git(pid)
        remove_locks_of_git(self._repo, pid, started)
        self._git_marker.unlink()


def _folders(names: Collection[str]) -> list[str]:
    return sorted({literal(os.path.dirname(name) or name) for name in names})


def _digest(data: bytes | None) -> str | None:
    import hashlib

    return None if data is None else hashlib.sha256(data).hexdigest()
