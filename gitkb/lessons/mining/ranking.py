"""Scores a proposal by what it tells, and by what its commit changed. docs/mining.md lists the points."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from math import log
from posixpath import basename

from gitkb.lessons.mining.messages import Clue
from gitkb.text.file_kinds import is_code, is_test

_FOR_A_TEST = 1
_FOR_A_KNOWN_CULPRIT = 1
_FOR_THE_MOST_FIXED_FILE = 2
_FOR_A_WIDE_CHANGE = -2
_FOR_NO_LIVING_CODE = -2
_FOR_A_REVERTED_COMMIT = -5
_MOST_FILES_OF_A_NARROW_CHANGE = 5


class Ranking:
    def __init__(self, fixes: Iterable[Sequence[str]], known_commits: Collection[str], names: Collection[str]) -> None:
        """`fixes` holds the paths that each fix in history changed, and `names` those of today's files."""
        self._breakages = Counter(path for paths in fixes for path in paths if is_code(path))
        self._most_breakages = max(self._breakages.values(), default=0)
        self._known_commits = known_commits
        self._names = names

    def points(self, clue: Clue, paths: Sequence[str], *, was_reverted: bool) -> float:
        code = [path for path in paths if is_code(path)]
        points = clue.weight + self._for_breaking_often(code)
        if code and any(map(is_test, paths)):
            points += _FOR_A_TEST
        if any(name in self._known_commits for name in clue.culprits):
            points += _FOR_A_KNOWN_CULPRIT
        if paths and not any(basename(path) in self._names for path in code):
            points += _FOR_NO_LIVING_CODE
        if len(code) > _MOST_FILES_OF_A_NARROW_CHANGE:
            points += _FOR_A_WIDE_CHANGE
        if was_reverted:
            points += _FOR_A_REVERTED_COMMIT
        return points

    def _for_breaking_often(self, code: Sequence[str]) -> float:
        breakages = max((self._breakages[path] for path in code), default=0)
        if breakages < 2:
            return 0
        return _FOR_THE_MOST_FIXED_FILE * log(breakages, self._most_breakages)
