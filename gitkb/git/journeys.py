"""Tells which commits HEAD gains and loses on its way from one tip to another, so that a cache can follow it."""

from typing import NamedTuple

from gitkb.git.memo import once_per_state
from gitkb.git.repository import Repository

_MAX_FORKS_CONFIRMED = 8  # Each costs git a walk.


class Journey(NamedTuple):
    """Each side gives the parents of its commits, newest commit first."""

    gained: dict[str, list[str]]
    lost: dict[str, list[str]]


@once_per_state
def journey(repo: Repository, old_tip: str, new_tip: str) -> Journey | None:
    """Gives None if the old tip is gone, or git is found to be wrong about the way.

    A range can cost a deep walk, so it is listed once. Read its commits with `--no-walk`.
    """
    way = Journey(gained={}, lost={})
    if old_tip == new_tip:
        return way
    listing = repo.git.attempt("rev-list", "--left-right", "--parents", f"{old_tip}...{new_tip}", "--")
    if listing.returncode:
        return None
    for line in listing.stdout.decode().splitlines():
        side = way.lost if line.startswith("<") else way.gained
        commit, *parents = line[1:].split()
        side[commit] = parents
    return None if _still_reaches_any(repo, new_tip, way.lost) else way


def _still_reaches_any(repo: Repository, tip: str, lost: dict[str, list[str]]) -> bool:
    """Git cuts a range short by commit dates, so a wrong clock can make it list a commit that both tips reach.

    That takes a merge on the lost side, which leads to the commit round the merge base.
    """
    if all(len(parents) < 2 for parents in lost.values()):
        return False
    # A tip that reaches one of them also reaches the first commit of its fork.
    forks = {commit for commit, parents in lost.items() if lost.keys().isdisjoint(parents)}
    if len(forks) > _MAX_FORKS_CONFIRMED:
        return False
    return not forks.issubset(repo.git.text("merge-base", "--independent", tip, *forks).split())
