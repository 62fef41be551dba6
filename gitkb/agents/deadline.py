"""Keeps an agent from waiting for the index: past a deadline the hook answers from what it has."""

import subprocess
import sys
from collections.abc import Callable
from threading import Event
from typing import Literal, TypeVar

from gitkb.agents.settings import agent_settings
from gitkb.recall.index import Index
from gitkb.recall.opening import open_index
from gitkb.store.background import Background
from gitkb.store.cache import uses_cache
from gitkb.store.project import Project

T = TypeVar("T")

# How far a refresh goes with the embedding model: it may fetch it, use it if it is here, or leave it alone.
ModelUse = Literal["download", "local", "none"]

_ENTRIES_AT_ONCE = 500
_SECONDS_TO_LOAD_A_MODEL = 2.0
_SECONDS_FOR_DOUBTS = 2.0
_ran_late = Event()


def recall_in_time(project: Project, recall: Callable[[Index], list[T]]) -> list[T]:
    found = in_time(project, lambda: project.cache.with_recovery(lambda: recall(open_index(project))))
    if found is not None:
        return found
    # What a lagging index holds is still judged against HEAD. If that is late too, it is better to say nothing.
    impatient = Project(project.repo, wait=False)
    return _within(_SECONDS_FOR_DOUBTS, lambda: recall(Index(impatient, current=False))) or []


def closeness_in_time(project: Project, text: str) -> dict[str, float]:
    """Gives each entry's closeness in meaning, and nothing if there is no model or it runs late."""
    from gitkb.recall.words.closeness import closeness_to
    from gitkb.store.meaning.choice import chosen_model

    if not chosen_model(project):
        return {}
    own = Project(project.repo)  # If it runs late, it must not hold the connection that the words are looked up in.
    seconds = agent_settings(project).wait_seconds + _SECONDS_TO_LOAD_A_MODEL
    closeness = _within(seconds, lambda: own.cache.with_recovery(lambda: closeness_to(open_index(own), text)))
    if closeness is None:
        _refresh_in_background(project, "local")
    return closeness or {}


def in_time(project: Project, task: Callable[[], T]) -> T | None:
    """Gives None if this task or an earlier one runs late.

    Only for a process that is about to exit: late work is abandoned, and SQLite rolls it back.
    """
    if _ran_late.is_set():
        return None
    result = _within(agent_settings(project).wait_seconds, task)
    if result is None:
        _ran_late.set()
        _refresh_in_background(project, "none")
    return result


def _within(seconds: float, task: Callable[[], T]) -> T | None:
    running = Background(task)
    return running.result() if running.ends_within(seconds) else None


def refresh(project: Project, model: ModelUse = "download") -> int | None:
    """Brings the index and every doubt up to date. Gives the number of entries, or None if another process is at it."""
    from filelock import FileLock, Timeout

    try:
        with FileLock(project.cache.folder / "refresh.lock", timeout=0):
            return _refreshed(project, model)
    except Timeout:
        return None


@uses_cache
def _refreshed(project: Project, model: ModelUse) -> int:
    from gitkb.guard.renames import present_names
    from gitkb.recall.doubts.labels import find_doubts
    from gitkb.recall.words.closeness import prepare_meaning
    from gitkb.store.libraries import from_libraries

    present_names(project)  # It brings the index of fixes up to date.
    index = open_index(project)
    keys = index.entry_keys()
    for start in range(0, len(keys), _ENTRIES_AT_ONCE):  # A hook can get at the index between batches.
        find_doubts(index, list(index.entries(keys[start : start + _ENTRIES_AT_ONCE]).values()))
    from_libraries(project, lambda library: [open_index(library)])
    if model != "none":
        prepare_meaning(index, may_download=model == "download")
    return len(keys)


def _refresh_in_background(project: Project, model: ModelUse) -> None:
    nowhere = subprocess.DEVNULL
    # Without -P, Python would import from the repository, which is not trusted.
    command = [sys.executable, "-P", "-m", "gitkb", "agent", "refresh", "--model", model]
    subprocess.Popen(command, cwd=project.root, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)
