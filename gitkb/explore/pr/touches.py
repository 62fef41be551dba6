"""Follows the tickets' lines through a push: where they went, and whether the push changed them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from gitkb.explore.books.bookkeeping import open_ledger
from gitkb.explore.tickets.editor import Editor
from gitkb.explore.tickets.ledger import Ledger
from gitkb.explore.tickets.places import Place, place_as_written, read_places, write_places
from gitkb.explore.workspace.exploration import Exploration
from gitkb.explore.workspace.state import Relocation, Touch
from gitkb.git.command import literal
from gitkb.git.patches import Edit, read_patches
from gitkb.git.repository import Repository
from gitkb.text.code import fingerprints


class _File(NamedTuple):
    old_path: str
    new_path: str | None  # None once it is deleted.
    has_other_content: bool


@dataclass
class Followed:
    """What a push did to one ticket."""

    start: str  # The commit that its lines counted in.
    moves: dict[str, str] = field(default_factory=dict)  # Locations, from as they were written to as they are.
    paths: set[str] = field(default_factory=set)  # The files in which its lines were changed.
    lines: set[str] = field(default_factory=set)  # Those changes, as the lines of a patch.

    @property
    def removed(self) -> set[str]:
        return {line for line in self.lines if line.startswith("-")}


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


def note_touches(ledger: Ledger, followed: dict[int, Followed], changed_by: dict[int, str], head: str) -> list[int]:
    """Changes the state alone, so that it is saved in one step with the new head. Gives the touched active tickets."""
    state, touched = ledger.state, []
    for number, ticket in ledger.tickets.items():
        start = state.located_at.pop(number, state.head)
        if number not in followed:
            if ticket.locations and start != head:  # It was filed while the push was being read.
                state.located_at[number] = start
            continue
        if followed[number].moves:
            state.relocations.append(Relocation(number, list(ticket.locations), followed[number].moves))
        # A ticket may be moved to `resolved` before the push that fixed it is fetched.
        awaits_fix = ticket.state == "resolved" and not any(touch.ticket == number for touch in state.touches)
        if followed[number].paths and (ticket.state == "active" or awaits_fix):
            state.touches.append(Touch(number, head, changed_by.get(number)))
        if followed[number].paths and ticket.state == "active":
            touched.append(number)
    return touched


def relocate_tickets(exploration: Exploration) -> Ledger:
    """Writes the noted moves into the tickets. After a kill it passes over those that have them already."""
    with open_ledger(exploration) as ledger:
        for relocation in ledger.state.relocations:
            ticket = ledger.tickets.get(relocation.ticket)
            if ticket and list(ticket.locations) == relocation.before:
                ledger.edit(ticket, partial(Editor.relocate, moves=relocation.moves))
        ledger.state.relocations = []
    return ledger


class _Push:
    def __init__(self, repo: Repository, old: str, new: str, paths: Collection[str]) -> None:
        self._start = old
        self._files = {file.old_path: file for file in _changed_files(repo, old, new) if file.old_path in paths}
        self._edits: dict[str | None, list[Edit]] = {}
        names = {*self._files, *(file.new_path for file in self._files.values() if file.new_path)}
        if names:
            patches = read_patches(repo, "diff-tree", old, new, "--", *map(literal, names))
            self._edits = {patch.old_path: list(patch.edits()) for patch in patches}

    def follow(self, locations: Sequence[str]) -> Followed:
        followed = Followed(self._start)
        for location in locations:
            places = read_places(location)
            file = self._files.get(places[0].path)
            if file is None:
                continue
            edits = self._edits.get(file.old_path, [])
            touching = [edit for edit in edits if any(_touches(edit, place) for place in places)]
            for edit in touching:
                followed.lines.update(f"-{line}" for line in edit.removed if line.strip())
                followed.lines.update(f"+{line}" for line in edit.added if line.strip())
            # Of a file that is new, binary or huge, it is only known that it changed.
            if touching or file.new_path is None or (file.has_other_content and not edits):
                followed.paths.add(file.new_path or file.old_path)
            if file.new_path is None:
                continue
            moved = [Place(file.new_path, _line_after(edits, p.first), _line_after(edits, p.last)) for p in places]
            if moved != places:
                followed.moves[place_as_written(location)] = write_places(moved)
        return followed


def _changed_files(repo: Repository, old: str, new: str) -> Iterator[_File]:
    fields = iter(repo.git.fields("diff-tree", "-r", "-z", "-M", "--raw", old, new))
    for entry in fields:
        _, _, old_blob, new_blob, status = entry.split()
        old_path = next(fields)
        new_path = next(fields) if status.startswith("R") else old_path
        yield _File(old_path, None if status == "D" else new_path, old_blob != new_blob)


def _touches(edit: Edit, place: Place) -> bool:
    if not place.first:
        return True
    if edit.removed:
        return edit.old_line <= place.last and place.first < edit.old_line + len(edit.removed)
    if edit.old_line == place.first:
        # Many a fix is a check put right above the line. What goes on top of a file is a header or an import.
        return place.first > 1 and any(fingerprints(place.path, edit.added))
    return place.first < edit.old_line <= place.last


def _line_after(edits: Sequence[Edit], line: int) -> int:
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
