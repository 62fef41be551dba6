"""Runs commands in a sandbox and keeps all they print: `run` and the regenerate-and-diff round trip."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass

from gitkb.errors import GitkbError
from gitkb.explore.books.bookkeeping import read_ledger
from gitkb.explore.work.filing import new_ticket
from gitkb.explore.workspace import clock
from gitkb.explore.workspace.exploration import Exploration
from gitkb.explore.workspace.jobs import TIMED_OUT, in_shell, run_to_end
from gitkb.explore.workspace.logs import head_and_tail, new_log
from gitkb.explore.workspace.sandboxes import (
    category_for,
    category_of,
    ensure_sandbox,
    retire_sandboxes,
    sandbox_environment,
    sandbox_name,
    status_of,
    working_folder,
)
from gitkb.explore.workspace.state import State
from gitkb.git.command import Git
from gitkb.text.markdown import code

REGENERATE_SETTING = "gitkb.explore.regenerate"
_DRIFT_TITLE = "Regenerating the generated files changes them"
_DRIFT_CATEGORY = 3
_MOST_LOCATIONS = 20


@dataclass(frozen=True)
class Run:
    log: str
    exit_code: int
    timed_out: bool
    sandbox: str
    excerpt: list[str]


@dataclass(frozen=True)
class RoundTrip:
    log: str
    exit_code: int
    changed: list[str]
    patch: str | None
    ticket: int | None


def run_command(
    exploration: Exploration,
    argv: Sequence[str],
    category: int | None = None,
    *,
    seconds: float | None = None,
    label: str | None = None,
) -> Run:
    state = open_state(exploration)
    name = sandbox_for(exploration, state, category)
    return run_in(exploration, state, name, argv, seconds, label, working_folder(exploration, name))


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


def open_state(exploration: Exploration) -> State:
    state = exploration.read_state()
    if state.closed:
        raise GitkbError(f"{exploration.name} is closed, so it makes no new sandbox", hint="start another exploration")
    return state


def sandbox_for(exploration: Exploration, state: State, given: int | None) -> str:
    category = category_for(exploration, given)
    if exploration.here and category_of(exploration.here) == category:
        return exploration.here
    return sandbox_name(state.iteration, category)


def run_in(
    exploration: Exploration,
    state: State,
    name: str,
    argv: Sequence[str],
    seconds: float | None,
    label: str | None,
    within: str = "",
) -> Run:
    folder, env = ensure_sandbox(exploration, name, state.head) / within, sandbox_environment(exploration, name)
    log = new_log(exploration, name, label or os.path.basename(argv[0]))
    path, limit = exploration.project.root / log, seconds or exploration.settings.command_minutes * 60
    status = run_to_end(argv, folder, env | {"PWD": str(folder)}, path, limit)
    if status is None:
        exploration.reporter.warn(f"the command was ended at its time limit of {clock.span(limit)}")
    exit_code = TIMED_OUT if status is None else status
    # A log holds output alone, so what made it is kept beside it.
    with open(exploration.path("log/commands.jsonl"), "a", encoding="utf-8") as index:
        index.write(json.dumps({"log": log, "command": argv, "exit_code": exit_code}) + "\n")
    return Run(log, exit_code, status is None, exploration.relative(f"tmp/{name}"), head_and_tail(path))
