"""One writer at a time, for a whole run. Other tools that keep such a vault use the same file."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from gitkb.errors import GitkbError
from gitkb.store.processes import is_alive
from gitkb.wiki.storage.vault import LOCK, Vault

_STALE_SECONDS = 3600
_TOOL = "gitkb"


class Locked(GitkbError):
    """Somebody else is writing the vault."""


class _Holder(NamedTuple):
    pid: int
    started: float
    is_gitkb: bool

    @property
    def is_gone(self) -> bool:
        # Another tool may record a shell that exits at once. Our own pid is real, so its death is enough.
        return not is_alive(self.pid) and (self.is_gitkb or time.time() - self.started > _STALE_SECONDS)


@contextmanager
def vault_lock(vault: Vault, mode: str, patience: float = 0) -> Iterator[str | None]:
    """Yields a line for the log if it took over a stale lock. It waits `patience` seconds for another gitkb."""
    path, deadline, recovered = vault.path / LOCK, time.monotonic() + patience, None
    while not _create(path, mode):
        holder = _holder(path)
        if holder is None:
            continue
        started = datetime.fromtimestamp(holder.started).astimezone().isoformat(timespec="seconds")
        if holder.is_gone:
            path.unlink(missing_ok=True)
            recovered = f"{mode}: stale lock recovered (pid={holder.pid}, started={started})"
        elif holder.is_gitkb and time.monotonic() < deadline:
            time.sleep(0.1)
        else:
            hint = f"wait for it to end or, if it has ended, delete {vault.shown(LOCK)}"
            raise Locked(f"the vault is locked by process {holder.pid or '?'}, since {started}", hint)
    try:
        yield recovered
    finally:
        path.unlink(missing_ok=True)


def _create(path: Path, mode: str) -> bool:
    started = datetime.now().astimezone().isoformat(timespec="seconds")
    try:
        with path.open("x") as file:
            file.write(json.dumps({"pid": os.getpid(), "started_at": started, "mode": mode, "tool": _TOOL}) + "\n")
    except FileExistsError:
        return False
    return True


def _holder(path: Path) -> _Holder | None:
    """Gives None if the lock has just gone. One that cannot be understood is judged by its file's age."""
    try:
        status = path.lstat()
        if not status.st_size and time.time() - status.st_mtime < 5:
            return _Holder(os.getpid(), status.st_mtime, is_gitkb=True)  # its writer is between open and write
        with suppress(ValueError, KeyError, TypeError, OverflowError):
            record = json.loads(b"" if path.is_symlink() or status.st_size > 4096 else path.read_bytes())
            started = datetime.fromisoformat(record["started_at"]).timestamp()
            return _Holder(int(record["pid"]), started, record.get("tool") == _TOOL)
    except FileNotFoundError:
        return None
    return _Holder(0, status.st_mtime, is_gitkb=False)
