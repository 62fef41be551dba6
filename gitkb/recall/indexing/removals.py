"""Finds the commit that last removed a path, reading history from the newest commit back and no further than needed."""

import math
from collections.abc import Collection, Generator, Iterable, Sequence
from itertools import islice

from gitkb.git.command import line_joined, literal
from gitkb.git.diffs import changed_paths
from gitkb.store.project import Project

_COMMITS_AT_ONCE = 500
# Git tests every changed path against every pathspec. With more than this, reading all removals is quicker.
_MAX_PATHSPECS = 20


class Removals:
    """The removals in the history of `head`. What was read for one question serves the next. Close it after use."""

    def __init__(self, project: Project, head: str) -> None:
        self.commit_by_path: dict[str, str] = {}
        self._project = project
        self._head = head
        self._unread = self._times_and_commits()
        self._time_reached = math.inf

    def read(self, newest_first: Sequence[str]) -> None:
        """Notes what these commits removed, unless a commit that was read before removed it too."""
        if not newest_first:
            return
        removed_by_commit = changed_paths(self._project.repo, newest_first, removed=True)
        for commit in newest_first:
            for path in removed_by_commit[commit]:
                self.commit_by_path.setdefault(path, commit)

    def look_back(self, path: str, earliest_time: float) -> None:
        """Reads on until the path is found, or the commits are older than this."""
        while path not in self.commit_by_path and self._time_reached > earliest_time:
            batch = list(islice(self._unread, _COMMITS_AT_ONCE))
            self.read([commit for _, commit in batch])
            # The newest of a batch counts, so that one commit with a wrong clock does not end the search.
            self._time_reached = max((time for time, _ in batch), default=-math.inf)

    def look_everywhere(self, paths: Iterable[str]) -> None:
        """Searches all of history, for paths that may be of any age."""
        wanted = [path for path in paths if path not in self.commit_by_path and _can_be_pathspec(path)]
        if len(wanted) > _MAX_PATHSPECS:
            for path in wanted:
                self.look_back(path, -math.inf)
        elif wanted:
            self._ask_by_name(wanted)

    def close(self) -> None:
        self._unread.close()

    def _ask_by_name(self, paths: Collection[str]) -> None:
        repo = self._project.repo
        arguments = line_joined([self._head, "--", *map(literal, paths)])
        newest_first = repo.git.text("rev-list", "--no-merges", "--full-history", "--stdin", stdin=arguments).split()
        removed_by_commit = changed_paths(repo, newest_first, removed=True)
        for commit in newest_first:
            # Any other path that it removed may have been removed again since.
            for path in set(paths).intersection(removed_by_commit[commit]):
                self.commit_by_path.setdefault(path, commit)

    def _times_and_commits(self) -> Generator[tuple[int, str], None, None]:
        listing = ("rev-list", "--no-merges", "--timestamp", self._head, "--")
        lines = self._project.repo.git.stream(*listing, separator=b"\n", limit=100)
        for line in self._project.reporter.track(lines, "Following moved files"):
            time, commit = line.decode().split()
            yield int(time), commit


def _can_be_pathspec(path: str) -> bool:
    """A page may name any path, but git refuses one outside the repository and reads one to a line."""
    return ".." not in path.split("/") and "\n" not in path
