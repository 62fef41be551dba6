"""Follows the tickets' lines through a push: where they went, and whether the push changed them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from gitkb.explore.tickets.ledger import Ledger
from gitkb.explore.tickets.places import Place, place_as_written, read_place
from gitkb.git.command import literal
from gitkb.git.patches import Patch, patches_of_commits, read_patches
from gitkb.git.repository import Repository
from gitkb.text.code import fingerprints


class _Edit(NamedTuple):
    """A run of changed lines."""

    old_line: int  # Its first line before the push; for an insertion, the line that follows.
    removed: list[str]
    added: list[str]


@dataclass
class Followed:
    """What a push did to one ticket."""

    moves: dict[str, str] = field(default_factory=dict)  # Locations, from as they were written to as they are.
    paths: set[str] = field(default_factory=set)  # The files in which its lines were changed.
    lines: set[str] = field(default_factory=set)  # Those changes, as the lines of a patch.


def follow_tickets(ledger: Ledger, head: str) -> dict[int, Followed]:
    by_start = defaultdict(list)
    for ticket in ledger.tickets.values():
        start = ledger.state.located_at.get(ticket.number, ledger.state.head)
        if ticket.locations and start != head:
            by_start[start].append(ticket)
    followed = {}
    for start, tickets in by_start.items():
        paths = {place.path for ticket in tickets for place in ticket.places}
        push = _Push(ledger.exploration.repo, start, head, paths)
        for ticket in tickets:
            followed[ticket.number] = push.follow(ticket.locations)
    return followed


def changing_commits(repo: Repository, followed: dict[int, Followed], commits: Sequence[str]) -> dict[int, str]:
    """Finds, for each ticket, the newest of the commits that changed its lines. `commits` is newest first."""
    paths = {path for each in followed.values() for path in each.paths}
    if not paths or not commits:
        return {}
    found: dict[int, str] = {}
    for commit, patches in patches_of_commits(repo, commits, list(map(literal, paths))):
        for patch in patches:
            lines = {line for section in patch.sections for line in section.lines}
            for number, each in followed.items():
                if patch.path in each.paths and not lines.isdisjoint(each.lines):
                    found.setdefault(number, commit)
    return found


class _Push:
    def __init__(self, repo: Repository, old: str, new: str, paths: Collection[str]) -> None:
        self._new_paths = {path: moved for path, moved in _changed_files(repo, old, new) if path in paths}
        self._edits: dict[str | None, list[_Edit]] = {}
        names = {*self._new_paths, *filter(None, self._new_paths.values())}
        if names:
            patches = read_patches(repo, "diff-tree", old, new, "--", *map(literal, names))
            self._edits = {patch.old_path: list(_edits_in(patch)) for patch in patches}

    def follow(self, locations: Sequence[str]) -> Followed:
        followed = Followed()
        for location in locations:
            place = read_place(location)
            if place.path not in self._new_paths:
                continue
            new_path, edits = self._new_paths[place.path], self._edits.get(place.path, [])
            touching = [edit for edit in edits if _touches(edit, place)]
            for edit in touching:
                followed.lines.update(f"-{line}" for line in edit.removed if line.strip())
                followed.lines.update(f"+{line}" for line in edit.added if line.strip())
            if touching or new_path is None:
                followed.paths.add(new_path or place.path)
            moved = Place(new_path or "", _line_after(edits, place.first), _line_after(edits, place.last))
            if new_path and moved != place:
                followed.moves[place_as_written(location)] = str(moved)
        return followed


def _changed_files(repo: Repository, old: str, new: str) -> Iterator[tuple[str, str | None]]:
    """Yields each changed file's path before and after. A deleted one has None after."""
    fields = iter(repo.git.fields("diff-tree", "-r", "-z", "-M", "--name-status", old, new))
    for status in fields:
        path = next(fields)
        if status.startswith("R"):
            yield path, next(fields)
        elif status == "D":
            yield path, None
        else:
            yield path, path


def _edits_in(patch: Patch) -> Iterator[_Edit]:
    growth = 0
    for section in patch.sections:
        old_line = section.start - growth
        for is_context, run in groupby(section.lines, lambda line: line.startswith(" ")):
            lines = list(run)
            if is_context:
                old_line += len(lines)
                continue
            removed = [line[1:] for line in lines if line.startswith("-")]
            added = [line[1:] for line in lines if line.startswith("+")]
            yield _Edit(old_line, removed, added)
            old_line += len(removed)
            growth += len(added) - len(removed)


def _touches(edit: _Edit, place: Place) -> bool:
    if not place.first:
        return True
    if edit.removed:
        return edit.old_line <= place.last and place.first < edit.old_line + len(edit.removed)
    if edit.old_line == place.first:
        # Many a fix is a check put right above the line. What goes on top of a file is a header or an import.
        return place.first > 1 and any(fingerprints(place.path, edit.added))
    return place.first < edit.old_line <= place.last


def _line_after(edits: Sequence[_Edit], line: int) -> int:
    """Gives where a line went. One that was rewritten goes to what stands in its place."""
    growth = 0
    for edit in edits:
        depth = line - edit.old_line
        if depth < 0:
            break
        if depth < len(edit.removed):
            return edit.old_line + growth + min(depth, max(len(edit.added) - 1, 0))
        growth += len(edit.added) - len(edit.removed)
    return line + growth
