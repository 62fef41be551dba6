"""Files, rates, edits, moves and lists tickets."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gitkb.errors import GitkbError
from gitkb.explore.books.bookkeeping import open_ledger
from gitkb.explore.books.incidents import record_incidents
from gitkb.explore.tickets.duplicates import likely_duplicates
from gitkb.explore.tickets.editor import Editor
from gitkb.explore.tickets.ledger import Ledger
from gitkb.explore.tickets.places import read_places
from gitkb.explore.tickets.ticket_format import MAX_TICKET_BYTES, Ticket, render_ticket
from gitkb.explore.workspace.exploration import Exploration
from gitkb.explore.workspace.sandboxes import category_for, head_of
from gitkb.explore.workspace.settings import family_key
from gitkb.store.files import size_label
from gitkb.text import markdown
from gitkb.text.plain import one_line
from gitkb.text.tokens import slug

MAX_TITLE = 300
_SLUG = 40


@dataclass(frozen=True)
class Filed:
    number: int
    path: str
    duplicates: list[int]


def new_ticket(
    exploration: Exploration,
    title: str,
    severity: str,
    category: int | None = None,
    *,
    locations: Sequence[str] = (),
    detail: str = "",
    fix: str = "",
    family: str | None = None,
) -> Filed:
    settings, title = exploration.settings, _checked_title(title)
    category = category_for(exploration, category)
    sections = {
        "severity": severity,
        "location": _location_list(exploration, locations),
        "detail": _prose(detail),
        "fix": _prose(fix),
        "family": _family(exploration, family) if family else "",
    }
    with open_ledger(exploration) as ledger:
        number = _free_number(ledger, category)
        area = markdown.inline(settings.area(category))
        sections["owner"] = f"cat{category} (iter {ledger.state.iteration}) — {area}"
        name = re.sub("-+", "-", slug(title, _SLUG)[:_SLUG]).strip("-") or "ticket"
        text = render_ticket(number, title, sections, settings.language)
        ticket = ledger.write(number, "active", ledger.path_for("active", f"{number:04d}-{name}.md"), text.encode())
        _note_sandbox_head(ledger, number)
    return Filed(number, ticket.path, _warn_of_duplicates(ledger, ticket))


def _warn_of_duplicates(ledger: Ledger, ticket: Ticket) -> list[int]:
    duplicates = likely_duplicates(ticket, ledger.tickets.values())
    for other in duplicates:
        where = ", on the same line" if ticket.shares_a_line_with(other) else ""
        advice = f"if so, run 'gitkb explore ticket merge {ticket.number} {other.number}'"
        ledger.exploration.reporter.warn(
            f"{ticket.id} may be a duplicate of {other.id} ({other.state}{where}): {other.title}; {advice}"
        )
    return [other.number for other in duplicates]


def _checked_title(title: str) -> str:
    title = one_line(title)
    if not 0 < len(title) <= MAX_TITLE:
        raise GitkbError(f"a title takes 1 to {MAX_TITLE} characters", hint="put the rest in --detail")
    return title


def _location_list(exploration: Exploration, locations: Sequence[str]) -> str:
    places = [_from_the_top(exploration, location.strip()) for location in locations if location.strip()]
    return "\n".join(f"- {markdown.code(place)}" for place in places)


def _from_the_top(exploration: Exploration, location: str) -> str:
    """Completes a path that was given from a subfolder or in full, since `sync` follows only the PR's own paths."""
    place, head = read_places(location)[0], exploration.read_state().head
    if not place.path or exploration.repo.git.succeeds("cat-file", "-e", f"{head}:{place.path}"):
        return location
    end = "/" + place.path.replace("\\", "/").removeprefix(f"{exploration.project.root}/")
    paths = exploration.repo.git.fields("ls-tree", "-rz", "--name-only", head)
    matches = [path for path in paths if f"/{path}".endswith(end)]
    if len(matches) == 1:
        return matches[0] + location.partition(place.path)[2]
    if place.first:
        exploration.reporter.warn(f"the PR has no file '{place.path}', so 'sync' cannot follow this location")
    return location


def _note_sandbox_head(ledger: Ledger, number: int) -> None:
    """A worker counts lines in its own sandbox, which may be behind the PR."""
    exploration, state = ledger.exploration, ledger.state
    head = head_of(exploration, exploration.here) if exploration.here else ""
    state.located_at.pop(number, None)
    if head and head != state.head and ledger.tickets[number].locations:
        state.located_at[number] = head


def _free_number(ledger: Ledger, category: int) -> int:
    workers = [worker for last in ledger.state.iterations[-1:] for worker in last.workers]
    reserved = (number for worker in workers if worker.category == category for number in worker.numbers)
    return next((number for number in reserved if not ledger.is_used(number)), None) or ledger.fresh_number()


def rate_ticket(exploration: Exploration, number: int, severity: str) -> Ticket:
    with open_ledger(exploration) as ledger:
        return ledger.edit(ledger.ticket(number), lambda editor: editor.rate(severity))


def edit_ticket(
    exploration: Exploration,
    number: int,
    *,
    title: str | None = None,
    locations: Sequence[str] | None = None,
    detail: str | None = None,
    fix: str | None = None,
    family: str | None = None,
    evidence: str | None = None,
) -> Ticket:
    """Replaces the given sections, and an empty text takes one away. Evidence is added to what is there."""
    bodies = {key: _prose(text) for key, text in {"detail": detail, "fix": fix}.items() if text is not None}
    if family is not None:
        bodies["family"] = family and _family(exploration, family)
    if evidence:
        bodies["evidence"] = markdown.code_block(evidence)
    if locations is not None:
        bodies["location"] = _location_list(exploration, locations)
    new_title = "" if title is None else _checked_title(title)
    if not bodies and not new_title:
        raise GitkbError(
            "there is nothing to change", hint="give --title, --location, --detail, --fix, --family or --evidence"
        )

    def change(editor: Editor) -> None:
        if new_title:
            editor.retitle(new_title)
        for key, body in bodies.items():
            editor.set_section(key, body, append=key == "evidence")

    with open_ledger(exploration) as ledger:
        edited = ledger.edit(ledger.ticket(number), change)
        if locations is not None:
            _note_sandbox_head(ledger, number)
    if locations or new_title:
        _warn_of_duplicates(ledger, edited)
    return edited


def move_ticket(exploration: Exploration, number: int, state: str) -> Ticket:
    """Moving a ticket to `active` says that it still holds, whatever commits have claimed or changed."""
    with open_ledger(exploration) as ledger:
        ticket = ledger.ticket(number)
        moved = replace(ticket, state=state, path=ledger.path_for(state, os.path.basename(ticket.path)))
        if moved.path != ticket.path:
            target = exploration.project.path(moved.path)
            if os.path.lexists(target):
                raise GitkbError(f"{moved.path} exists already", hint="delete or rename one of the two")
            target.parent.mkdir(exist_ok=True)
            (exploration.project.root / ticket.path).rename(target)
        ledger.tickets[number] = moved
        if state == "active":
            ledger.mark_checked(number)
            for citation in ledger.state.citations:
                citation.dismissed |= citation.ticket == number
    if ledger.state.closed:
        record_incidents(ledger)
    return moved


def _prose(text: str) -> str:
    if len(text) > MAX_TICKET_BYTES:
        raise GitkbError(f"the text is over the limit of {size_label(MAX_TICKET_BYTES)}", hint="quote less of the log")
    return markdown.prose(text)


def _family(exploration: Exploration, given: str) -> str:
    """A family that the config does not list is a new one, and may bring its own name: `C-12 locale`."""
    families = exploration.settings.families
    key = family_key(given)
    if key is None:
        known = "; ".join(f"{key} {name}" for key, name in families.items())
        raise GitkbError(f"'{given[:80]}' is not a family", hint=f"use a new number, or one of: {known}")
    return markdown.inline(f"{key} {families.get(key) or given.strip().partition(' ')[2]}")
