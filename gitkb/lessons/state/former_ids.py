"""The ids that a lesson went by before it was reworded, or before gitkb read its lines as it does today."""

import re
from collections.abc import Collection

from gitkb.git.memo import once_per_state
from gitkb.lessons.state.catalog import discards
from gitkb.lessons.state.history import other_ids
from gitkb.lessons.syntax.names import find_named, only_match
from gitkb.store.project import Project
from gitkb.text.keys import ID_PATTERN

REWORDED_AS = "reworded as "
"""Starts the reason in a discard file, before the id that the lesson goes by since.

A hand-written page goes by its stem, which is given with `.md`.
"""


@once_per_state
def former_ids(project: Project) -> dict[str, str]:
    """Maps each former id to the one that the lesson has today, however often it has changed."""
    successors = other_ids(project)
    for id_, text in discards(project).items():
        reworded = re.search(rf"{REWORDED_AS}({ID_PATTERN}|[^/\n]{{1,255}}?(?=\.md))", text)
        if reworded:
            successors[id_] = reworded[1].lower()
    return {id_: _last_successor(id_, successors) for id_ in successors}


def with_former_ids(project: Project, ids: Collection[str]) -> list[str]:
    earlier = _earlier_ids(project)
    return [*ids, *(former for id_ in ids for former in earlier.get(id_, ()))]


@once_per_state
def _earlier_ids(project: Project) -> dict[str, list[str]]:
    earlier: dict[str, list[str]] = {}
    for former, current in former_ids(project).items():
        earlier.setdefault(current, []).append(former)
    return earlier


def current_name(project: Project, name: str, ids: Collection[str], paths: Collection[str] = ()) -> str:
    """Gives today's id if the name is a former one, or its start, and fits none of `ids` and `paths`."""
    if find_named(name, ids, paths):
        return name
    former = former_ids(project)
    current = [former[match.key] for match in find_named(name, former)]
    return only_match(name, current, "lesson") if current else name


def _last_successor(id_: str, successors: dict[str, str]) -> str:
    seen = set()  # Two branches may each have reworded it as the other's.
    while id_ in successors and id_ not in seen:
        seen.add(id_)
        id_ = successors[id_]
    return id_
