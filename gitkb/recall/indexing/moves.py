"""Follows anchors through renames.

A departure is one step: the commit that last removed a path, and what it renamed the path to. Finding one walks
history, so departures are kept from tip to tip. A move is the whole way, from an anchor that HEAD lacks to the file's
present name or its deletion. Moves are worked out from the departures for each tip.
"""

from collections.abc import Collection, Mapping, Sequence, Set
from contextlib import suppress

from gitkb.git.command import GitError, line_joined, literal
from gitkb.git.repository import Repository
from gitkb.recall.index import Index
from gitkb.recall.index.anchors import anchored_files
from gitkb.recall.index.history import Departure, Move, add_departures, load_departures, replace_moves

# Git tests every changed path against every pathspec. With more than this, reading all deletions is quicker.
_MAX_PATHSPECS = 300


def follow_moves(index: Index, since: str | None) -> None:
    """Stores where each anchor that HEAD lacks has gone. The stored departures hold up to the commit `since`."""
    repo = index.project.repo
    head = repo.head
    if not head:
        replace_moves(index, {})
        return
    anchors = anchored_files(index)
    present = _paths_at(repo, head) if anchors else set()
    missing = anchors - present

    trails = _Trails(index, head, present)
    if since and since != head and (missing or trails.departures):
        trails.catch_up(since)
    trails.trace(missing)
    replace_moves(index, {path: trails.move_of(path) for path in missing})


def adds_or_removes_files(repo: Repository, revision_range: str) -> bool:
    """Tells whether these commits can have moved any anchor."""
    commits = repo.git.run("rev-list", revision_range, "--")
    if not commits:
        return False
    options = ("--stdin", "--root", "-m", "-r", "--no-renames", "--no-commit-id", "--name-only", "--diff-filter=AD")
    return bool(repo.git.run("diff-tree", *options, stdin=commits))


class _Trails:
    """The chains of renames that lead from missing paths towards the files at HEAD."""

    def __init__(self, index: Index, head: str, present: Set[str]) -> None:
        self._index = index
        self._repo = index.project.repo
        self._head = head
        self._present = present
        self.departures = load_departures(index)
        self._recent_removals: dict[str, str] = {}

    def catch_up(self, since: str) -> None:
        """Reads the removals after `since`. A path that came back and left again gets its newer departure."""
        self._recent_removals = _latest_removals(self._repo, [self._head, f"^{since}"])
        self._learn_departures(self.departures.keys() & self._recent_removals.keys())

    def trace(self, missing: Set[str]) -> None:
        """Learns departures until every trail has reached a present file or a deletion. A round adds one rename."""
        while True:
            ends = {self._last_name(path) for path in missing}
            loose_ends = ends - self._present - self.departures.keys()
            if not loose_ends:
                return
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

    def _learn_departures(self, paths: Set[str]) -> None:
        if not paths:
            return
        # Only a path that no recent commit removed costs a walk through all of history.
        removed_earlier = paths - self._recent_removals.keys()
        removals = _latest_removals_of(self._repo, self._head, removed_earlier) | self._recent_removals
        learned = _departures(self._repo, paths, removals)
        add_departures(self._index, learned)
        self.departures.update(learned)


def _paths_at(repo: Repository, commit: str) -> set[str]:
    """Lists a commit's files and folders."""
    listing = repo.git.run("ls-tree", "-rtz", "--name-only", commit)
    return set(listing.decode(errors="replace").split("\0"))


def _latest_removals_of(repo: Repository, head: str, paths: Collection[str]) -> dict[str, str]:
    """Gives the latest commit to remove each of these paths. What it says of any other path may be out of date."""
    askable = [path for path in paths if _can_be_pathspec(path)]
    if not askable:
        return {}
    if len(askable) > _MAX_PATHSPECS:
        return _latest_removals(repo, [head])
    return _latest_removals(repo, [head], [literal(path) for path in askable])


def _can_be_pathspec(path: str) -> bool:
    """A page may name any path, but git refuses one outside the repository and reads one to a line."""
    return ".." not in path.split("/") and "\n" not in path


def _latest_removals(repo: Repository, revisions: Sequence[str], pathspecs: Sequence[str] = ()) -> dict[str, str]:
    """Gives, by path, the latest of these commits to remove it."""
    from gitkb.git.diffs import changed_paths

    arguments = line_joined([*revisions, "--", *pathspecs])
    newest_first = repo.git.text("rev-list", "--no-merges", "--full-history", "--stdin", stdin=arguments).split()
    removed_by_commit = changed_paths(repo, newest_first, removed=True)
    removals: dict[str, str] = {}
    for commit in newest_first:
        for path in removed_by_commit[commit]:
            removals.setdefault(path, commit)
    return removals


def _departures(repo: Repository, paths: Collection[str], removals: Mapping[str, str]) -> dict[str, Departure]:
    """Asks of the commit that removed each path whether that was a rename."""
    commits = {removals[path] for path in paths if path in removals}
    renames_by_commit = {commit: _renames_in(repo, commit) for commit in commits}
    departures = {}
    for path in paths:
        commit = removals.get(path)
        successor = renames_by_commit[commit].get(path) if commit else None
        departures[path] = Departure(commit, successor)
    return departures


def _renames_in(repo: Repository, commit: str) -> dict[str, str]:
    from gitkb.git.objects import renames

    with suppress(GitError):  # A partial clone that is offline cannot compare contents.
        return renames(repo, commit)
    return {}
