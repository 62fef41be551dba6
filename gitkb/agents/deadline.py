"""Keeps an agent from waiting for the index: past a deadline the hook answers from what it has."""

import subprocess
import sys
from collections.abc import Callable
from threading import Event, Thread
from typing import TypeVar

from gitkb.agents.settings import agent_settings
from gitkb.recall.index import Index
from gitkb.recall.model import Found
from gitkb.recall.opening import open_index
from gitkb.store.cache import uses_cache
from gitkb.store.project import Project

T = TypeVar("T")

_ENTRIES_AT_ONCE = 500
_ran_late = Event()


def recall_in_time(project: Project, recall: Callable[[Index], list[Found]]) -> list[Found]:
    found = in_time(project, lambda: project.cache.guard(lambda: recall(open_index(project))))
    if found is None:
        impatient = Project(project.repo, wait=False)
        return recall(Index(impatient, current=False))
    return found


def in_time(project: Project, task: Callable[[], T]) -> T | None:
    """Gives None if this task or an earlier one runs late.

    Only for a process that is about to exit: late work is abandoned, and SQLite rolls it back.
    """
    if _ran_late.is_set():
        return None
    outcome: list[T | Exception] = []

    def work() -> None:
        try:
            outcome.append(task())
        except Exception as error:  # Raised again below, where the hook reports it.
            outcome.append(error)

    worker = Thread(target=work, daemon=True)
    worker.start()
    worker.join(agent_settings(project).wait_seconds)
    if not outcome:
        _ran_late.set()
        _refresh_in_background(project)
        return None
    if isinstance(outcome[0], Exception):
        raise outcome[0]
    return outcome[0]


def refresh(project: Project) -> int | None:
    """Brings the index and every doubt up to date. Gives the number of entries, or None if another process is at it."""
    from filelock import FileLock, Timeout

    try:
        with FileLock(project.cache.folder / "refresh.lock", timeout=0):
            return _refreshed(project)
    except Timeout:
        return None


@uses_cache
def _refreshed(project: Project) -> int:
    from gitkb.guard.renames import present_names
    from gitkb.recall.doubts import find_doubts

    present_names(project)  # It brings the index of fixes up to date.
    index = open_index(project)
    keys = index.entry_keys()
    for start in range(0, len(keys), _ENTRIES_AT_ONCE):  # A hook can get at the index between batches.
        find_doubts(index, list(index.entries(keys[start : start + _ENTRIES_AT_ONCE]).values()))
    return len(keys)


def _refresh_in_background(project: Project) -> None:
    nowhere = subprocess.DEVNULL
    # Without -P, Python would import from the repository, which is not trusted.
    command = [sys.executable, "-P", "-m", "gitkb", "agent", "refresh"]
    subprocess.Popen(command, cwd=project.root, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)
