"""Joins two tickets that report one fault."""

import re

from gitkb.errors import GitkbError
from gitkb.explore.books.bookkeeping import open_ledger
from gitkb.explore.tickets.editor import Editor
from gitkb.explore.tickets.places import read_places
from gitkb.explore.tickets.ticket_format import Ticket
from gitkb.explore.workspace.exploration import Exploration
from gitkb.explore.workspace.state import Citation, Proof, State, Touch
from gitkb.text import markdown
from gitkb.text.plain import decode


def merge_ticket(exploration: Exploration, number: int, into: int) -> Ticket:
    """Appends the whole of one ticket to the other, which also takes over what it lacks and the higher severity."""
    with open_ledger(exploration) as ledger:
        source, target = ledger.ticket(number), ledger.ticket(into)
        if number == into:
            raise GitkbError(f"{source.id} cannot be merged into itself", hint="name the ticket that is to stay")
        text = _as_section(source, decode(ledger.read(source)))
        merged = ledger.edit(target, lambda editor: _take_over(editor, source, target, text))
        (exploration.project.root / source.path).unlink()
        ledger.forget(source)
        _redirect(ledger.state, number, into)
        if source.state == "active" and target.state != "active":
            exploration.reporter.warn(f"{target.id} stays {target.state}; move it to active if the fault is back")
        return merged


def _as_section(source: Ticket, text: str) -> str:
    """Puts each heading one level down, so that none is read as a section of the ticket that stays."""
    lines = text.strip().split("\n")
    for number, line in markdown.unfenced_lines("\n".join(lines)):
        lines[number] = re.sub(r"^ {0,3}(?=##)", "#", line)
    return "\n".join([f"## Merged from {source.id}: {markdown.inline(source.title)}", *lines[1:]])


def _take_over(editor: Editor, source: Ticket, target: Ticket, text: str) -> None:
    editor.rate(min(source.severity, target.severity))
    known = set(target.places)
    places = [f"- {markdown.code(each)}" for each in source.locations if not known.issuperset(read_places(each))]
    if places:
        editor.set_section("location", "\n".join(places), append=True)
    if source.detail and not target.detail:
        editor.set_section("detail", markdown.prose(source.detail))
    if source.fix and not target.fix:
        editor.set_section("fix", markdown.prose(source.fix))
    if source.family and not target.family:
        editor.set_section("family", markdown.inline(f"{source.family} {source.family_name}"))
    editor.append(text)


def _redirect(state: State, number: int, into: int) -> None:
    state.merged = {old: into if new == number else new for old, new in state.merged.items()}
    state.merged[number] = into
    records: list[Proof | Citation | Touch] = [*state.proofs, *state.citations, *state.touches]
    for record in records:
        if record.ticket == number:
            record.ticket = into
    # Finding a fault twice is no new P0 or P1.
    found_in = [state.serious_in[each] for each in (number, into) if each in state.serious_in]
    if found_in:
        state.serious_in[into] = min(found_in)
