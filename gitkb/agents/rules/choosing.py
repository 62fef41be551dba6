"""Chooses the lessons to export and groups them by folder. Nothing that is one machine's own has a say."""

import math
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import islice
from typing import NamedTuple

from gitkb.lessons.fixes.commits import is_knowledge
from gitkb.recall.browse import all_entries
from gitkb.recall.model import BACKGROUND, Entry, Found
from gitkb.recall.opening import open_index
from gitkb.recall.selection import distinct
from gitkb.store.cache import uses_cache
from gitkb.store.project import Project
from gitkb.text.file_kinds import is_beside_the_code

MAX_FILES = 12
MAX_RULES = 10  # In one file.
_MAX_PATHS_PER_LESSON = 5
_SEVERITIES = {"critical": 2, "high": 1, "low": -1}
_TYPES = {"incident": 2, "pattern": 1}


class Rule(NamedTuple):
    """A lesson with the files, or patterns, that it applies to."""

    entry: Entry
    paths: list[str]


class Batch(NamedTuple):
    """What goes into one file."""

    folder: str
    rules: list[Rule]  # The most important first.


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


def batches(rules: Sequence[Rule]) -> Iterator[Batch]:
    """Shares the first rules out among at most `MAX_FILES` files. Neighbouring paths stay together."""
    by_key = {rule.entry.key: rule for rule in rules}
    unrepeated = (by_key[found.entry.key] for found in distinct(Found(rule.entry) for rule in rules))
    best = list(islice(unrepeated, MAX_FILES * MAX_RULES))
    for folder, group in sorted(_by_folder(best).items()):
        by_path = sorted(group, key=lambda rule: rule.paths)
        for start in range(0, len(group), MAX_RULES):
            neighbours = by_path[start : start + MAX_RULES]
            yield Batch(folder, [rule for rule in group if rule in neighbours])


def _by_folder(rules: Sequence[Rule]) -> dict[str, list[Rule]]:
    """The smallest group joins its parent's until the files are few enough."""
    homes = [posixpath.dirname(rule.paths[0].partition("*")[0]) for rule in rules]
    sizes = Counter(homes)
    while sum(math.ceil(size / MAX_RULES) for size in sizes.values()) > MAX_FILES:
        smallest = min(filter(None, sizes), key=lambda folder: (sizes[folder], -folder.count("/"), folder))
        size = sizes.pop(smallest)
        parent = posixpath.dirname(smallest)
        sizes[parent] += size
        homes = [parent if home == smallest else home for home in homes]
    groups: dict[str, list[Rule]] = {}
    for home, rule in zip(homes, rules, strict=True):
        groups.setdefault(home, []).append(rule)
    return groups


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
    code = [path for path in paths if not is_beside_the_code(path)]
    return (code or paths)[:_MAX_PATHS_PER_LESSON]
