"""What each category has found, iteration by iteration."""

from typing import NamedTuple

from gitkb.explore.tickets.ledger import Ledger
from gitkb.explore.tickets.ticket_format import Ticket


class Result(NamedTuple):
    iteration: int
    outcome: str | None
    tickets: list[Ticket]


def results_of(ledger: Ledger, category: int) -> list[Result]:
    """Lists the category's finished turns, oldest first."""
    state = ledger.state
    own = [ticket for ticket in ledger.tickets.values() if ticket.category == category and ticket.concerns_pr]
    results = []
    for iteration in state.iterations:
        for worker in iteration.workers:
            if worker.category == category and iteration.ended:
                filed = [ticket for ticket in own if state.filed_in.get(ticket.number) == iteration.number]
                results.append(Result(iteration.number, worker.outcome, filed))
    return results


def productive_categories(ledger: Ledger) -> list[int]:
    """Lists the categories that have not slowed down."""
    return [number for number in ledger.settings.category_numbers() if not _has_slowed(results_of(ledger, number))]


def _has_slowed(results: list[Result]) -> bool:
    """A category has slowed down when its last turn filed nothing, or less than the turn before."""
    counts = [len(result.tickets) for result in results[-2:]]
    return bool(counts) and (counts[-1] == 0 or counts[-1] < counts[0])
