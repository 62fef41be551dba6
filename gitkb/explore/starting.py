"""Starts an exploration."""

from dataclasses import dataclass
from datetime import datetime

from gitkb.errors import GitkbError
from gitkb.explore.books.bookkeeping import open_ledger
from gitkb.explore.books.summary import set_foreign_summary_aside
from gitkb.explore.pr.remote import THIS_REPOSITORY, NoSuchBranch, default_base, default_remote, fetch_pr, pull_head
from gitkb.explore.tickets.ticket_format import STATES
from gitkb.explore.work.learning import kept_entries, lag_table
from gitkb.explore.workspace import clock
from gitkb.explore.workspace.exploration import Exploration
from gitkb.explore.workspace.sandboxes import status_of
from gitkb.explore.workspace.state import State
from gitkb.store.project import Project


@dataclass(frozen=True)
class Started:
    name: str
    path: str
    branch: str
    remote: str
    base: str | None
    head: str
    pr: int | None
    deadline: datetime | None
    feedback: int  # How many themes earlier explorations left.


def start(
    project: Project,
    name: str,
    branch: str,
    *,
    pr: int | None = None,
    remote: str | None = None,
    base: str | None = None,
    deadline: str = "none",
    max_tickets: int | None = None,
) -> Started:
    exploration = Exploration(project, name)
    state = State(clock.now(), branch, remote or "", "", pr=pr, max_tickets=max_tickets)
    state.deadline = clock.parse_deadline(deadline)
    state.themes = lag_table(exploration, kept_entries(exploration))
    exploration.refuse_if_tracked()
    _refuse_if_started(exploration)
    if any(exploration.folder.glob("*")) and not exploration.path("problems").is_dir():
        raise GitkbError(f"{exploration.relative('')} is in use for something else", hint="choose another name")
    _find_head(exploration, state, base)
    project.repo.exclude(exploration.relative("") + "/")
    for folder in (*(f"problems/{each}" for each in STATES if each != "active"), "log", "tmp"):
        exploration.path(folder).mkdir(parents=True, exist_ok=True)
    state.seen_heads, state.dirty_at_start = [state.head], status_of(project.repo.git)
    with exploration.lock("ledger"):
        _refuse_if_started(exploration)
        set_foreign_summary_aside(exploration)
        exploration.write_state(state)
    with open_ledger(exploration):
        path, feedback = exploration.relative(""), len(state.themes)
    if state.fork_point is None:
        project.reporter.warn("the PR's base is unknown, so briefs describe its last commit; --base names the base")
    return Started(name, path, state.branch, state.remote, state.base, state.head, pr, state.deadline, feedback)


def _refuse_if_started(exploration: Exploration) -> None:
    if exploration.exists():
        hint = f"go on with 'gitkb explore next --name {exploration.name}', or choose another name"
        raise GitkbError(f"{exploration.relative('')} holds an exploration already", hint)


def _find_head(exploration: Exploration, state: State, base: str | None) -> None:
    """Unless a remote was named, a branch that was never pushed is followed in this repository."""
    repo, named = exploration.repo, bool(state.remote)

    def follow(remote: str) -> None:
        state.remote, state.base = remote, base or default_base(repo, remote, "" if state.from_fork else state.branch)
        state.head, state.fork_point = fetch_pr(exploration, state)

    try:
        follow(state.remote or default_remote(repo, state.branch))
    except NoSuchBranch as missing:
        if named or not repo.resolve(f"refs/heads/{state.branch}"):
            raise
        exploration.reporter.warn(f"{missing.message}, so the local one is followed")
        follow(THIS_REPOSITORY)
    # A fork's PR often comes from its `main`, and the remote has one of those too.
    head = pull_head(exploration, state)
    if head and not repo.is_ancestor(head, state.head):
        exploration.reporter.warn(f"the remote's '{state.branch}' does not hold PR #{state.pr}, so the PR is followed")
        state.from_fork = True
        follow(state.remote)
    if base and state.fork_point is None:
        hint = "check --base; a shallow clone needs 'git fetch --unshallow' first"
        raise GitkbError(f"cannot find where the PR forks from '{base}'", hint)
