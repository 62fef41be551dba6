"""Tells where an exploration stands."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from gitkb.explore.books.bookkeeping import read_ledger
from gitkb.explore.books.endcheck import dry_iterations, reason_to_stop
from gitkb.explore.books.latency import Latency, current_latency
from gitkb.explore.books.summary import SUMMARY
from gitkb.explore.tickets.ticket_format import STATES
from gitkb.explore.workspace.exploration import Exploration
from gitkb.explore.workspace.sandboxes import stray_changes
from gitkb.explore.workspace.state import Citation
from gitkb.store.lint import Finding


@dataclass(frozen=True)
class Status:
    name: str
    branch: str
    pr: int | None
    head: str
    closed: bool
    action: str
    reason: str | None
    iteration: int
    dry_iterations: int
    deadline: datetime | None
    tickets: dict[str, int]  # By state.
    open_serious: list[int]
    proposals: list[Citation]
    unchecked: list[int]  # A push changed their lines.
    malformed: list[Finding]
    comments: list[str]
    latency: Latency
    stray_changes: list[str]
    summary: str


def status(exploration: Exploration) -> Status:
    ledger = read_ledger(exploration)
    state, reason = ledger.state, reason_to_stop(ledger)
    counts = Counter(ticket.state for ticket in ledger.tickets.values())
    return Status(
        name=exploration.name,
        branch=state.branch,
        pr=state.pr,
        head=state.head,
        closed=state.closed is not None,
        action="stop" if reason else "continue",
        reason=reason,
        iteration=state.iteration,
        dry_iterations=dry_iterations(ledger),
        deadline=state.deadline,
        tickets={name: counts[name] for name in STATES},
        open_serious=[ticket.number for ticket in ledger.active if ticket.is_serious],
        proposals=ledger.proposals(),
        unchecked=ledger.unchecked(),
        malformed=ledger.malformed,
        comments=[str(post.url) for post in state.delivered],
        latency=current_latency(state),
        stray_changes=stray_changes(exploration, state),
        summary=exploration.relative(SUMMARY),
    )
