"""Follows anchors through renames.

`departures` remembers the commit that last removed a path, and what that commit renamed it to. `moves` is worked out
from it for each tip: where every anchor that is no longer there has ended up.
"""

import sqlite3
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from gitkb.git.command import GitError, line_joined, literal
from gitkb.git.repository import Repository

# Git tests every changed path against every pathspec. With more than this, reading all deletions is quicker.
_MAX_PATHSPECS = 300


class Departure(NamedTuple):
    commit: str | None  # None if history never had the path.
    successor: str | None


def follow_moves(repo: Repository, db: sqlite3.Connection, since: str | None, *, only_commits: bool) -> None:
    """`only_commits` says that the anchors are as they were, and that HEAD has only gone forward from `since`."""
    if only_commits and not _adds_or_removes(repo, f"{since}..{repo.head}"):
        return
    db.execute("DELETE FROM moves")
    if not (head := repo.head):
        return
    departures = {path: Departure(*rest) for path, *rest in db.execute("SELECT * FROM departures")}
    anchors = {path for (path,) in db.execute("SELECT DISTINCT path FROM anchors WHERE kind = 'file'")}
    present = _paths_at(repo, head) if anchors else set()
    missing = anchors - present
    recent = _removals(repo, [head, f"^{since}"]) if since and since != head and (missing or departures) else {}
    wanted = missing | (departures.keys() & recent.keys())
    wanted |= {_end_of(path, departures, present) for path in missing} - present
    while unknown := [path for path in wanted if path in recent or path not in departures]:
        removals = {path: recent.pop(path) for path in unknown if path in recent}
        if older := [path for path in unknown if path not in removals]:
            removals = _removals(repo, [head], older) | removals
        departures |= _departures(repo, unknown, removals)
        db.executemany("REPLACE INTO departures VALUES (?, ?, ?)", [(path, *departures[path]) for path in unknown])
        wanted = {_end_of(path, departures, present) for path in missing} - present
    for path in missing:
        end = _end_of(path, departures, present)
        move = (end, None) if end in present else (None, departures[end].commit)
        db.execute("INSERT INTO moves VALUES (?, ?, ?)", (path, *move))


def _end_of(path: str, departures: Mapping[str, Departure], present: Collection[str]) -> str:
    """The last name that the file is known by."""
    visited = {path}
    while path not in present and path in departures and (successor := departures[path].successor):
        if successor in visited:
            break
        visited.add(path := successor)
    return path


def _adds_or_removes(repo: Repository, revision_range: str) -> bool:
    commits = repo.git.run("rev-list", revision_range, "--")
    options = ("--stdin", "--root", "-m", "-r", "--no-renames", "--no-commit-id", "--name-only", "--diff-filter=AD")
    return bool(commits and repo.git.run("diff-tree", *options, stdin=commits))


def _paths_at(repo: Repository, commit: str) -> set[str]:
    return set(repo.git.run("ls-tree", "-rtz", "--name-only", commit).decode(errors="replace").split("\0"))


def _removals(repo: Repository, revisions: Sequence[str], paths: Collection[str] = ()) -> dict[str, str]:
    """The latest of these commits to remove each path. With `paths`, others may be left out."""
    from gitkb.git.diffs import changed_paths

    inside = [path for path in paths if ".." not in path.split("/") and "\n" not in path]
    if paths and not inside:
        return {}
    pathspecs = map(literal, inside if len(inside) <= _MAX_PATHSPECS else [])
    options = ("--no-merges", "--full-history", "--stdin")
    newest_first = repo.git.text("rev-list", *options, stdin=line_joined([*revisions, "--", *pathspecs])).split()
    removed = changed_paths(repo, newest_first, removed=True)
    return {path: commit for commit in reversed(newest_first) for path in removed[commit]}


def _departures(repo: Repository, paths: Collection[str], removals: Mapping[str, str]) -> dict[str, Departure]:
    from gitkb.git.objects import renames

    renamed: dict[str, dict[str, str]] = {}
    for commit in {removals[path] for path in paths if path in removals}:
        with suppress(GitError):  # A partial clone that is offline cannot compare contents.
            renamed[commit] = renames(repo, commit)
    return {path: Departure(removals.get(path), renamed.get(removals.get(path, ""), {}).get(path)) for path in paths}
