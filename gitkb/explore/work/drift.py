"""Finds generated files that have drifted from their generator, by a round trip: regenerate, then diff."""

from dataclasses import dataclass

from gitkb.errors import GitkbError
from gitkb.explore.books.bookkeeping import read_ledger
from gitkb.explore.work.evidence import open_state, run_in
from gitkb.explore.work.filing import new_ticket
from gitkb.explore.workspace.exploration import Exploration
from gitkb.explore.workspace.jobs import in_shell
from gitkb.explore.workspace.sandboxes import retire_sandboxes, status_of
from gitkb.git.command import Git
from gitkb.text.markdown import code

REGENERATE_SETTING = "gitkb.explore.regenerate"
_DRIFT_TITLE = "Regenerating the generated files changes them"
_DRIFT_CATEGORY = 3
_MOST_LOCATIONS = 20


@dataclass(frozen=True)
class RoundTrip:
    log: str
    exit_code: int
    changed: list[str]
    patch: str | None
    ticket: int | None


def round_trip(exploration: Exploration, command: str | None = None, *, seconds: float | None = None) -> RoundTrip:
    """Regenerates in a fresh sandbox and expects no diff. Drift gets a ticket, and the sandbox goes either way."""
    command = command or exploration.repo.setting(REGENERATE_SETTING)
    if not command:
        hint = f"give --regenerate CMD, or run 'git config {REGENERATE_SETTING} CMD'"
        raise GitkbError("no command regenerates this project's generated files", hint)
    state = open_state(exploration)
    name = f"iter{state.iteration}-roundtrip"
    with exploration.lock("roundtrip"):
        retire_sandboxes(exploration, state, only=name)
        try:
            run = run_in(exploration, state, name, in_shell(command), seconds, "regenerate")
            changed = [entry[3:] for entry in status_of(Git(exploration.project.root / run.sandbox))]
        finally:
            patch = next(iter(retire_sandboxes(exploration, state, only=name)), None)
        ticket = _drift_ticket(exploration, changed, run.log, patch) if changed and run.exit_code == 0 else None
    return RoundTrip(run.log, run.exit_code, changed, patch, ticket)


def _drift_ticket(exploration: Exploration, changed: list[str], log: str, patch: str | None) -> int:
    for ticket in read_ledger(exploration).tickets.values():
        if ticket.title == _DRIFT_TITLE and ticket.state != "resolved":
            return ticket.number
    categories = exploration.settings.category_numbers()
    category = _DRIFT_CATEGORY if _DRIFT_CATEGORY in categories else categories[0]
    detail = f"The committed files are not what their generator writes.\n\nLog: {code(log)}. Diff: {code(str(patch))}."
    places = changed[:_MOST_LOCATIONS]
    return new_ticket(exploration, _DRIFT_TITLE, "P2", category, locations=places, detail=detail, family="C-4").number
