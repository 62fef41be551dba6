"""Has git look for changed pages while a command that somebody waits for is still importing gitkb.

Commands import this module before they parse their arguments, so it loads the rest only when it is used.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from gitkb.errors import GitkbError

if TYPE_CHECKING:
    from pathlib import Path

    from gitkb.store.snapshots import Comparison, Snapshot

_comparisons: "dict[Path, Comparison]" = {}
_to_save: "dict[Path, Snapshot] | None" = None  # None unless a command is looking ahead.


@contextmanager
def looking_ahead() -> Iterator[None]:
    """Compares each snapshot with its folder meanwhile, and afterwards saves those that were asked for."""
    from gitkb.store.snapshots import Comparison, save_snapshot, saved_snapshots

    global _to_save
    _to_save = {}
    with suppress(OSError, GitkbError):  # The command then looks by itself, and reports what is really wrong.
        for snapshot in saved_snapshots(_likely_git_dir()):
            _comparisons[snapshot.folder] = Comparison(snapshot, snapshot.index_file)
    try:
        yield
        for snapshot in _to_save.values():
            save_snapshot(snapshot)
    finally:
        _to_save = None
        while _comparisons:
            _, unused = _comparisons.popitem()
            unused.differences()


def fingerprint_ahead(folder: "Path") -> str | None:
    """Gives the folder's fingerprint if git found it unchanged. It does so once, since it may change afterwards."""
    comparison = _comparisons.pop(folder, None)
    if comparison is None or comparison.differences() != b"":
        return None
    snapshot = comparison.snapshot
    # If another gitkb took the index away meanwhile, git may have compared the folder with nothing.
    return snapshot.fingerprint if snapshot.index_file.exists() else None


def request_snapshot(snapshot: "Snapshot") -> None:
    """Does nothing unless the command looks ahead: no other gains from a snapshot, so no other pays for one."""
    if _to_save is not None:
        _to_save[snapshot.folder] = snapshot


def _likely_git_dir() -> "Path":
    """Guesses without starting git. A wrong guess finds no snapshot, or those of folders that nobody asks about."""
    from pathlib import Path

    here = Path.cwd()
    for folder in (here, *here.parents):
        marker = folder / ".git"
        if marker.is_dir():
            return marker
        if marker.is_file():
            return folder / os.fsdecode(marker.read_bytes()).removeprefix("gitdir:").strip()
    raise FileNotFoundError(".git")
