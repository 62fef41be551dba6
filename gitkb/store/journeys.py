"""Tells which commits HEAD gains and loses on its way from one tip to another, so that a cache can follow it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gitkb.git.command import line_joined
from gitkb.git.memo import once_per_state
from gitkb.store.cache import get_state, set_state, writing
from gitkb.store.graph import with_graph, write_graph
from gitkb.store.project import Project

_TIPS_REMEMBERED = 50
_LIST = ("rev-list", "--timestamp", "--left-right", "--parents")


class Journey(NamedTuple):
    """Each side gives the parents of its commits, newest commit first."""

    gained: dict[str, list[str]]
    lost: dict[str, list[str]]


class _Listed(NamedTuple):
    time: int
    mark: str  # `<` or `>` for the side of a range, and `-` for a parent just outside it.
    commit: str
    parents: list[str]


@once_per_state
def journey(project: Project, old_tip: str, new_tip: str) -> Journey | None:
    """Gives None if the old tip is gone. Call it from a function marked with `uses_cache`.

    A range can cost a deep walk, so it is listed once. Read its commits with `--no-walk`.
    """
    if old_tip == new_tip:
        return Journey(gained={}, lost={})
    git = project.repo.git
    listing = git.attempt(*_LIST, f"{old_tip}...{new_tip}", "--", env=with_graph(project))
    if listing.returncode:
        return None
    listed = list(_parse(listing.stdout))
    gained = [each for each in listed if each.mark == ">"]
    lost = [each for each in listed if each.mark == "<"]
    if _may_list_too_many(project, lost, [old_tip, new_tip]):
        reached = set(git.text("rev-list", new_tip, "--", env=with_graph(project)).split())
        lost = [each for each in lost if each.commit not in reached]
    return Journey(_parents_by_commit(gained), _parents_by_commit(lost))


def _may_list_too_many(project: Project, lost: list[_Listed], tips: list[str]) -> bool:
    """Git cuts a range short by commit dates, so a wrong clock can make it list a commit that both tips reach.

    That takes a merge on the lost side, which leads to the commit round the merge base. On the way from the other tip
    it takes a parent that is newer than its child, and no older than the commit.
    """
    if all(len(each.parents) < 2 for each in lost):
        return False
    return _latest_skew(project, tips) >= min(each.time for each in lost)


def _latest_skew(project: Project, tips: list[str]) -> int:
    """Gives a time after which no commit in these histories is newer than its child. Each is read only once."""
    db = project.cache.database("clocks", "")
    shape = project.repo.history_shape
    with writing(db):
        checked = (get_state(db, "tips") or "").split() if get_state(db, "shape") == shape else []
        revisions = line_joined([*tips, *(f"^{tip}" for tip in checked)])
        if not checked:
            write_graph(project, tips)  # All of history is about to be read anyway.
        options = ("--boundary", "--ignore-missing", "--stdin")
        listed = list(_parse(project.repo.git.run(*_LIST, *options, stdin=revisions, env=with_graph(project))))
        latest = max([int(get_state(db, "skew") or -1), *_skewed_times(listed)])
        set_state(db, "skew", str(latest))
        set_state(db, "tips", " ".join([*checked, *tips][-_TIPS_REMEMBERED:]))
        set_state(db, "shape", shape)
    return latest


def _skewed_times(listed: list[_Listed]) -> Iterator[int]:
    times = {each.commit: each.time for each in listed}
    for child in listed:
        for parent in child.parents:
            if times.get(parent, 0) > child.time:
                yield times[parent]


def _parse(listing: bytes) -> Iterator[_Listed]:
    for line in listing.decode().splitlines():
        time, marked_commit, *parents = line.split()
        yield _Listed(int(time), marked_commit[0], marked_commit[1:], parents)


def _parents_by_commit(listed: Iterable[_Listed]) -> dict[str, list[str]]:
    return {each.commit: each.parents for each in listed}
