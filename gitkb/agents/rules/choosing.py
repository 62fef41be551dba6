"""Chooses the lessons to export and groups them by folder. Nothing that is one machine's own has a say."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import NamedTuple

from gitkb.lessons.fixes.commits import is_knowledge, is_test_or_prose
from gitkb.recall.browse import all_entries
from gitkb.recall.model import BACKGROUND, Entry, Found
from gitkb.recall.opening import open_index
from gitkb.recall.selection import distinct
from gitkb.store.cache import uses_cache
from gitkb.store.project import Project

MAX_FILES = 12
_MAX_PATHS_PER_LESSON = 5
_SEVERITIES = {"critical": 2, "high": 1, "low": -1}
_TYPES = {"incident": 2, "pattern": 1}


class Rule(NamedTuple):
    """A lesson with the files, or patterns, that it applies to."""

    entry: Entry
    paths: list[str]


class Choice(NamedTuple):
    rules: list[Rule]  # The most important first.
    doubted: int
    without_files: int


@uses_cache
def choose_rules(project: Project) -> Choice:
    lessons = [found for found in all_entries(project) if _is_shared(found.entry)]
    trusted = sorted((found.entry for found in lessons if not found.doubts), key=_importance, reverse=True)
    renames = open_index(project).renames()
    files = set(project.repo.git.fields("ls-files", "-z"))
    folders = {path[: slash.start()] for path in files for slash in re.finditer("/", path)}
    rules = []
    for entry in trusted:
        anchors = [renames.get(path, path) for path in entry.anchors if not is_knowledge(project, path)]
        rules.append(Rule(entry, _paths(anchors, files, folders)))
    placed = [rule for rule in rules if rule.paths]
    return Choice(placed, doubted=len(lessons) - len(trusted), without_files=len(rules) - len(placed))


def by_folder(rules: Sequence[Rule]) -> dict[str, list[Rule]]:
    """Gives at most `MAX_FILES` groups in order of folder. The smallest one joins its parent until that holds."""
    homes = [posixpath.dirname(rule.paths[0].partition("*")[0]) for rule in rules]
    sizes = Counter(homes)
    while len(sizes) > MAX_FILES:
        smallest = min(filter(None, sizes), key=lambda folder: (sizes[folder], -folder.count("/"), folder))
        sizes[posixpath.dirname(smallest)] += sizes.pop(smallest)
    groups: dict[str, list[Rule]] = {folder: [] for folder in sorted(sizes)}
    for home, rule in zip(homes, rules, strict=True):
        groups[_nearest(home, sizes)].append(rule)
    return {folder: group for folder, group in groups.items() if group}


def without_repeats(rules: Sequence[Rule]) -> Iterable[Rule]:
    by_key = {rule.entry.key: rule for rule in rules}
    return (by_key[found.entry.key] for found in distinct(Found(rule.entry) for rule in rules))


def _nearest(folder: str, folders: Mapping[str, int]) -> str:
    while folder not in folders:
        folder = posixpath.dirname(folder)
    return folder


def _is_shared(entry: Entry) -> bool:
    """A line in the buffer and a lesson of another worktree are on this machine alone."""
    return entry.type not in BACKGROUND and not entry.branch and bool(entry.path or entry.origins)


def _importance(entry: Entry) -> tuple[int, int, int, str, str]:
    return _SEVERITIES.get(entry.severity, 0), entry.occurrences, _TYPES.get(entry.type, 0), entry.date, entry.id


def _paths(anchors: Iterable[str], files: Set[str], folders: Set[str]) -> list[str]:
    """Keeps those that still exist, and leaves out tests and prose where there is code."""
    paths = []
    for path in dict.fromkeys(anchors):
        if path in folders:
            paths.append(f"{path}/**")
        elif path in files or ("*" in path and ".." not in path):
            paths.append(path)
    code = [path for path in paths if not is_test_or_prose(path)]
    return (code or paths)[:_MAX_PATHS_PER_LESSON]
