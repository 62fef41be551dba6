"""Runs commands in a sandbox and keeps all they print."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass

from gitkb.errors import GitkbError
from gitkb.explore.workspace import clock
from gitkb.explore.workspace.exploration import Exploration
from gitkb.explore.workspace.jobs import TIMED_OUT, run_to_end
from gitkb.explore.workspace.logs import head_and_tail, new_log
from gitkb.explore.workspace.sandboxes import (
    category_for,
    category_of,
    ensure_sandbox,
    sandbox_environment,
    sandbox_name,
    working_folder,
)
from gitkb.explore.workspace.state import State


@dataclass(frozen=True)
class Run:
    log: str
    exit_code: int
    timed_out: bool
    sandbox: str
    excerpt: list[str]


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
