"""An exploration's state together with its tickets, as they are on disk."""

import os
import re
from collections import defaultdict
from collections.abc import Callable

from gitkb.errors import GitkbError
from gitkb.explore.tickets.editor import Editor
from gitkb.explore.tickets.ticket_format import (
    MAX_NUMBER,
    MAX_TICKET_BYTES,
    STATES,
    Malformed,
    Ticket,
    cite,
    parse_ticket,
)
from gitkb.explore.workspace.exploration import Exploration
from gitkb.explore.workspace.state import Citation, Proof
from gitkb.store.files import read_limited, size_label, write_atomically
from gitkb.store.lint import Finding
from gitkb.text.plain import decode

_FILE_NAME = re.compile(r"(?!0{4})([0-9]{4})(?![0-9])")
_TEXT_ENDINGS = (".md", ".markdown", ".md.txt")


class Ledger:
    """Get one from `open_ledger`, which holds the lock and saves it."""

    def __init__(self, exploration: Exploration) -> None:
        self.exploration = exploration
        self.settings = exploration.settings
        self.state = exploration.read_state()
        self.tickets: dict[int, Ticket] = {}
        self.malformed: list[Finding] = []
        self._numbers_on_disk: set[int] = set()
        self._read_tickets()
        self.note_new_tickets()

    @property
    def active(self) -> list[Ticket]:
        return [ticket for ticket in self.tickets.values() if ticket.state == "active"]

    def ticket(self, number: int) -> Ticket:
        if number in self.tickets:
            return self.tickets[number]
        if number in self.state.merged:
            into = cite(self.state.merged[number])
            raise GitkbError(f"{cite(number)} was merged into {into}", hint=f"use {into}")
        for finding in self.malformed:
            if os.path.basename(finding.path).startswith(f"{number:04d}"):
                raise GitkbError(f"{finding.path}:{finding.line}: {finding.message}", hint="mend the file first")
        raise GitkbError(f"there is no ticket {cite(number)}", hint="'gitkb explore ticket list' shows them")

    def survivor(self, number: int) -> int:
        """Gives the ticket that this one was merged into, or else its own number."""
        return self.state.merged.get(number, number)

    def forget(self, ticket: Ticket) -> None:
        """Call it once the ticket's file is gone. Its number stays used."""
        del self.tickets[ticket.number]
        self._numbers_on_disk.discard(ticket.number)

    def proof_of(self, ticket: Ticket) -> Proof | None:
        """Gives the latest passing trial of the proposal as it is worded now."""
        for proof in reversed(self.state.proofs):
            if proof.ticket == ticket.number and proof.passed and proof.fix == ticket.fix_digest:
                return proof
        return None

    def is_proven(self, ticket: Ticket) -> bool:
        return self.proof_of(ticket) is not None

    def unchecked(self) -> list[int]:
        """Lists the active tickets whose lines a push changed, and that nobody has checked since."""
        touched = {touch.ticket for touch in self.state.touches}
        return [ticket.number for ticket in self.active if ticket.number in touched]

    def mark_checked(self, number: int) -> None:
        self.state.touches = [touch for touch in self.state.touches if touch.ticket != number]

    def proposals(self) -> list[Citation]:
        """Lists the commits that claim to fix a ticket that is still active."""
        active = {ticket.number for ticket in self.active}
        return [each for each in self.state.citations if each.fixes and not each.dismissed and each.ticket in active]

    def is_used(self, number: int) -> bool:
        return number in self._numbers_on_disk or number in self.state.file_names

    def highest_number(self) -> int:
        """Gives the highest that was ever used or reserved."""
        reserved = (n for iteration in self.state.iterations for worker in iteration.workers for n in worker.numbers)
        return max([0, *self._numbers_on_disk, *self.state.file_names, *reserved])

    def fresh_number(self) -> int:
        number = self.highest_number() + 1
        if number > MAX_NUMBER:
            raise GitkbError(f"the ticket numbers end at {MAX_NUMBER}", hint="close this exploration and start another")
        return number

    def path_for(self, state: str, file_name: str) -> str:
        return self.exploration.relative(f"problems/{'' if state == 'active' else state + '/'}{file_name}")

    def read(self, ticket: Ticket) -> bytes:
        return read_limited(self.exploration.project.root / ticket.path, MAX_TICKET_BYTES)

    def write(self, number: int, state: str, path: str, data: bytes) -> Ticket:
        if len(data) > MAX_TICKET_BYTES:
            hint = "keep long output in a log, and quote the part that matters"
            raise GitkbError(f"the ticket would be over the limit of {size_label(MAX_TICKET_BYTES)}", hint)
        ticket = parse_ticket(decode(data), number, state, path)
        write_atomically(self.exploration.project.path(path), data)
        self.tickets[number] = ticket
        self._numbers_on_disk.add(number)
        return ticket

    def edit(self, ticket: Ticket, change: Callable[[Editor], None]) -> Ticket:
        editor = Editor(self.read(ticket))
        change(editor)
        return self.write(ticket.number, ticket.state, ticket.path, editor.to_bytes())

    def note_new_tickets(self) -> None:
        """Tickets written or re-rated by hand count like any other, in the iteration that first sees them."""
        state = self.state
        self.tickets = dict(sorted(self.tickets.items()))
        state.deleted = sorted(state.file_names.keys() - self._numbers_on_disk)
        for number, ticket in self.tickets.items():
            state.file_names[number] = os.path.basename(ticket.path)
            state.filed_in.setdefault(number, state.iteration)
            if ticket.is_serious:
                state.serious_in.setdefault(number, state.iteration)

    def _read_tickets(self) -> None:
        by_number = defaultdict(list)
        for state in STATES:
            folder = self.path_for(state, "")
            for entry in _markdown_files(self.exploration.project.path(folder)):
                try:
                    ticket = self._read_ticket(entry, state, f"{folder}/{entry.name}")
                    by_number[ticket.number].append(ticket)
                except Malformed as error:
                    self.malformed.append(Finding("ticket", "error", f"{folder}/{entry.name}", error.line, str(error)))
        self._report_misfiled()
        later, deleted = [], set(self.state.deleted)
        for number, rivals in by_number.items():
            first, *others = sorted(rivals, key=self._seniority) if len(rivals) > 1 else rivals
            # A newcomer must not inherit the proofs and comments of a deleted ticket.
            if number in deleted and not self._is_known(first):
                self._numbers_on_disk.remove(number)
                later.append(first)
            else:
                self.tickets[number] = first
            later += others
        for ticket in later:
            self._renumber(ticket)

    def _report_misfiled(self) -> None:
        """A ticket in a folder such as `wontfix` would otherwise drop out of sight."""
        problem = f"its folder is not one of {', '.join(STATES[1:])}; an active ticket goes in problems itself"
        for folder in _entries(self.exploration.path("problems")):
            if not folder.is_dir() or folder.name in STATES[1:]:
                continue
            for entry in _markdown_files(folder):
                named = _FILE_NAME.match(entry.name)
                if named:
                    self._numbers_on_disk.add(int(named[1]))
                    path = self.exploration.relative(f"problems/{folder.name}/{entry.name}")
                    self.malformed.append(Finding("ticket", "error", path, 1, problem))

    def _read_ticket(self, entry: os.DirEntry[str], state: str, path: str) -> Ticket:
        named = _FILE_NAME.match(entry.name)
        if not named:
            raise Malformed(1, "the file's name must start with the ticket's number, as in 0007-slow-start.md")
        number = int(named[1])
        self._numbers_on_disk.add(number)
        if not entry.is_file(follow_symlinks=False):
            raise Malformed(1, "a ticket must be a regular file")
        try:
            with open(entry, "rb", buffering=0) as file:
                if os.fstat(file.fileno()).st_size > MAX_TICKET_BYTES:
                    raise Malformed(1, f"the file is over the limit of {size_label(MAX_TICKET_BYTES)}")
                return parse_ticket(decode(file.readall()), number, state, path)
        except OSError as error:
            raise Malformed(1, f"the file cannot be read: {error.strerror}") from error

    def _is_known(self, ticket: Ticket) -> bool:
        return self.state.file_names.get(ticket.number) == os.path.basename(ticket.path)

    def _seniority(self, ticket: Ticket) -> tuple[bool, int]:
        return not self._is_known(ticket), (self.exploration.project.root / ticket.path).stat().st_mtime_ns

    def _renumber(self, ticket: Ticket) -> None:
        """Writes the new file before it deletes the old. After a kill between the two, it finds its own copy."""
        editor, rest = Editor(self.read(ticket)), os.path.basename(ticket.path)[4:]

        def renumbered(number: int) -> tuple[str, bytes]:
            editor.renumber(number)
            return self.path_for(ticket.state, f"{number:04d}{rest}"), editor.to_bytes()

        namesakes = (other for other in self.tickets.values() if other.path.endswith(rest))
        copy = next((other for other in namesakes if (other.path, self.read(other)) == renumbered(other.number)), None)
        if copy is None:
            if self.highest_number() >= MAX_NUMBER:
                problem = "another ticket has this number, and there is none left to give"
                self.malformed.append(Finding("ticket", "error", ticket.path, 1, problem))
                return
            number = self.fresh_number()
            copy = self.write(number, ticket.state, *renumbered(number))
        (self.exploration.project.root / ticket.path).unlink()
        self.exploration.reporter.warn(f"{ticket.id} was taken, so {ticket.path} is now {copy.path}")


def _markdown_files(folder: os.PathLike[str]) -> list[os.DirEntry[str]]:
    return [entry for entry in _entries(folder) if entry.name.lower().endswith(_TEXT_ENDINGS)]


def _entries(folder: os.PathLike[str]) -> list[os.DirEntry[str]]:
    try:
        return sorted((entry for entry in os.scandir(folder) if entry.name[0] != "."), key=lambda entry: entry.name)
    except FileNotFoundError:
        return []
