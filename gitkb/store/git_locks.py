"""Clears up after a git that a killed transaction had started, and leaves the locks of any other git alone."""

import math
import time
from contextlib import suppress

from gitkb.errors import GitkbError
from gitkb.git.repository import Repository
from gitkb.store.processes import is_running_git

_WAIT_SECONDS = 60
# Git takes its locks as it starts. One made later than this belongs to somebody else's command.
_LOCKING_SECONDS = 3


def wait_for_git(pid: int) -> None:
    deadline = time.monotonic() + _WAIT_SECONDS
    while is_running_git(pid):
        if time.monotonic() > deadline:
            raise GitkbError(f"git (process {pid}) is still working for an interrupted gitkb", "wait, or end it")
        time.sleep(0.05)


def remove_locks_of_git(repo: Repository, pid: int, started: float) -> None:
    own_lock = repo.git_dir / f"next-index-{pid}.lock"  # `git commit --only` holds it from start to end.
    index_deadline = refs_deadline = started + _LOCKING_SECONDS
    if own_lock.exists():
        # It locked the index before that. A later lock is that of a user who removed the stale one, as git advises.
        index_deadline = own_lock.stat().st_mtime
        refs_deadline = math.inf  # It locks the refs after its hooks, however long they take.
    deadlines = {
        repo.git_dir / "index.lock": index_deadline,
        repo.git_dir / "HEAD.lock": refs_deadline,
        repo.common_dir / f"refs/heads/{repo.branch}.lock": refs_deadline,
        repo.common_dir / "reftable/tables.list.lock": refs_deadline,
        own_lock: math.inf,
    }
    for lock, deadline in deadlines.items():
        with suppress(FileNotFoundError, NotADirectoryError):
            if started - 1 < lock.stat().st_mtime <= deadline:
                lock.unlink()
