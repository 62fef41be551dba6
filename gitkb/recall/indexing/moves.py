"""Follows anchors through renames.

A departure is one step: the commit that last removed a path, and what it renamed the path to. Finding one walks
history, so departures are kept from tip to tip. A move is the whole way, from an anchor that HEAD lacks to the file's
present name or its deletion. Moves are worked out from the departures for each tip.
"""

from collections.abc import Collection, Mapping, Sequence, Set
from contextlib import closing, suppress

from gitkb.git.command import GitError
from gitkb.git.diffs import renames
from gitkb.git.repository import Repository
from gitkb.recall.index import Index
from gitkb.recall.index.anchors import anchored_files, dates_by_anchor
from gitkb.recall.index.history import Departure, Move, add_departures, load_departures, replace_moves
from gitkb.recall.indexing.removals import Removals
from gitkb.store.journeys import Journey
from gitkb.store.project import Project

# A file was there when its lesson was learned, but a branch may be this far behind the one that renamed the file.
_MAX_BRANCH_AGE_SECONDS = 180 * 24 * 3600
_COMMITS_AT_ONCE = 50


def follow_moves(index: Index, way: Journey | None) -> None:
    """Stores where each anchor that HEAD lacks has gone. `way` leads from the tip that the departures hold for."""
    repo = index.project.repo
    head = repo.head
    if not head:
        replace_moves(index, {})
        return
    anchors = anchored_files(index)
    present = _paths_at(repo, head) if anchors else set()
    missing = anchors - present

    with closing(Removals(index.project, head)) as removals:
        trails = _Trails(index, present, removals)
        if way and (missing or trails.departures):
            trails.catch_up(way)
        trails.trace(missing)
    replace_moves(index, {path: trails.move_of(path) for path in missing})


class _Trails:
    """The chains of renames that lead from missing paths towards the files at HEAD."""

    def __init__(self, index: Index, present: Set[str], removals: Removals) -> None:
        self._index = index
        self._present = present
        self._removals = removals
        self.departures = load_departures(index)

    def catch_up(self, way: Journey) -> None:
        """Reads the removals on the way. A path that came back and left again gets its newer departure."""
        self._removals.read([commit for commit, parents in way.gained.items() if len(parents) == 1])
        self._learn_departures(self.departures.keys() & self._removals.commit_by_path.keys())

    def trace(self, missing: Set[str]) -> None:
        """Learns departures until every trail has reached a present file or a deletion. A round adds one rename."""
        while True:
            ends = {anchor: self._last_name(anchor) for anchor in missing}
            loose_ends = set(ends.values()) - self._present - self.departures.keys()
            if not loose_ends:
                return
            self._find_removals({anchor: end for anchor, end in ends.items() if end in loose_ends})
            self._learn_departures(loose_ends)

    def move_of(self, path: str) -> Move:
        """Gives the end of a path's trail. Call `trace` first."""
        last_name = self._last_name(path)
        if last_name in self._present:
            return Move(new_path=last_name, removed_by=None)
        return Move(new_path=None, removed_by=self.departures[last_name].commit)

    def _last_name(self, path: str) -> str:
        """Follows the known renames as far as they go, and stops before going round in a circle."""
        visited = {path}
        while path not in self._present and path in self.departures:
            successor = self.departures[path].successor
            if not successor or successor in visited:
                break
            visited.add(successor)
            path = successor
        return path

    def _find_removals(self, ends_by_anchor: Mapping[str, str]) -> None:
        undated = []
        for anchor, date in dates_by_anchor(self._index, ends_by_anchor).items():
            learned_at = _timestamp(date)
            if learned_at is None:
                undated.append(ends_by_anchor[anchor])
            else:
                self._removals.look_back(ends_by_anchor[anchor], learned_at - _MAX_BRANCH_AGE_SECONDS)
        self._removals.look_everywhere(undated)

    def _learn_departures(self, paths: Set[str]) -> None:
        learned = _departures(self._index.project, paths, self._removals.commit_by_path)
        add_departures(self._index, learned)
        self.departures.update(learned)


def _timestamp(date: str) -> float | None:
    """Gives None for a page that has no date, or one that somebody garbled."""
    from datetime import datetime

    try:
        return datetime.fromisoformat(date).timestamp()
    except (ValueError, OverflowError, OSError):
        return None


def _paths_at(repo: Repository, commit: str) -> set[str]:
    """Lists a commit's files and folders."""
    listing = repo.git.run("ls-tree", "-rtz", "--name-only", commit)
    return set(listing.decode(errors="replace").split("\0"))


def _departures(project: Project, paths: Collection[str], removals: Mapping[str, str]) -> dict[str, Departure]:
    """Asks of the commit that removed each path whether that was a rename."""
    commits = {removals[path] for path in paths if path in removals}
    renames_by_commit = _renames_in(project, sorted(commits))
    departures = {}
    for path in paths:
        commit = removals.get(path)
        successor = renames_by_commit.get(commit or "", {}).get(path)
        departures[path] = Departure(commit, successor)
    return departures


def _renames_in(project: Project, commits: Sequence[str]) -> dict[str, dict[str, str]]:
    """A partial clone that is offline cannot compare contents, and one such commit would stop its whole batch."""
    size = 1 if project.repo.is_partial else _COMMITS_AT_ONCE
    batches = [commits[start : start + size] for start in range(0, len(commits), size)]
    renames_by_commit: dict[str, dict[str, str]] = {}
    for batch in project.reporter.track(batches, "Finding renames", len(batches)):
        with suppress(GitError):
            renames_by_commit |= renames(project.repo, batch)
    return renames_by_commit
