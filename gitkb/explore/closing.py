"""Ends an exploration: its review, its lessons and its sandboxes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from gitkb.errors import GitkbError
from gitkb.explore.books.bookkeeping import open_ledger, read_ledger
from gitkb.explore.books.endcheck import reason_to_stop
from gitkb.explore.books.incidents import offered_incidents, record_incidents
from gitkb.explore.books.status import Status, status
from gitkb.explore.loop import DRIVE_LOCK, busy_driving, end_iteration
from gitkb.explore.pr.posting import watch_reactions
from gitkb.explore.tickets.ledger import Ledger
from gitkb.explore.work.learning import check_feedback, give_feedback
from gitkb.explore.workspace import clock
from gitkb.explore.workspace.exploration import Exploration
from gitkb.explore.workspace.sandboxes import remove_folder, retire_sandboxes, stray_changes
from gitkb.text.plain import one_line


@dataclass(frozen=True)
class Closed(Status):
    incidents: list[int]  # The tickets that this call committed as lessons.
    offered: list[int]  # The open P0 and P1 tickets that `learn` could add.


def close(
    exploration: Exploration, review: Mapping[str, Sequence[str]] | None = None, learn: Sequence[int] | None = None
) -> Closed:
    """Ends the exploration, and is safe to repeat.

    `review` holds items under `keep`, `problem` and `try`; what is to be tried becomes feedback.

    `learn` names the open tickets that become lessons too. An empty list stands for every serious one.
    """
    with exploration.lock(DRIVE_LOCK, refusal=busy_driving(exploration)):
        state = exploration.read_state()
        still_open = _to_learn(read_ledger(exploration), learn)
        new = {
            key: [item for item in dict.fromkeys(map(one_line, items)) if item not in state.review.get(key, [])]
            for key, items in (review or {}).items()
        }
        for item in chain(*new.values()):
            check_feedback(item)
        for item in new.get("try", []):
            give_feedback(exploration, item)
        give_feedback(exploration, None)  # Brings the lag table up to date.
        watch_reactions(exploration)
        strays = stray_changes(exploration, state)
        with open_ledger(exploration) as ledger:
            state = ledger.state
            end_iteration(state)
            state.closed_because = state.closed_because or reason_to_stop(ledger) or "you closed it"
            state.closed, state.dirty_at_close = state.closed or clock.now(), strays
            for key, items in new.items():
                state.review.setdefault(key, []).extend(items)
        incidents = record_incidents(ledger, still_open)
        closed = Closed(**vars(status(exploration)), incidents=incidents, offered=offered_incidents(ledger))
        retire_sandboxes(exploration, state)
        remove_folder(exploration.folder / "cache")
        return closed


def _to_learn(ledger: Ledger, numbers: Sequence[int] | None) -> Sequence[int]:
    if numbers is None:
        return []
    for ticket in map(ledger.ticket, numbers):
        if not (ticket.is_serious and ticket.concerns_pr):
            raise GitkbError(
                f"{ticket.id} is {ticket.severity} and {ticket.state}", "only a P0 or P1 of the PR becomes a lesson"
            )
    return numbers or offered_incidents(ledger)
