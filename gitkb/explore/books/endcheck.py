"""The end check: it alone decides whether the loop goes on."""

from gitkb.explore.books.coverage import productive_categories
from gitkb.explore.tickets.ledger import Ledger
from gitkb.explore.tickets.ticket_format import MAX_NUMBER
from gitkb.explore.workspace import clock
from gitkb.explore.workspace.state import State
from gitkb.text.plain import counted


def reason_to_stop(ledger: Ledger) -> str | None:
    state, settings = ledger.state, ledger.settings
    if state.closed:
        return "the exploration is closed"
    if state.stopped:
        return "you said stop"
    if seconds_left(state) <= 0:
        return "the deadline has passed"
    if state.max_tickets and len(ledger.active) >= state.max_tickets:
        return f"{counted(len(ledger.active), 'active ticket')} reached the limit of {state.max_tickets}"
    dry = dry_iterations(ledger)
    if dry >= settings.dry_iterations and not productive_categories(ledger):
        return f"{counted(dry, 'iteration')} in a row found no new P0 or P1{_crashes(state, dry)}"
    if ledger.highest_number() + len(settings.categories) * settings.numbers_per_category > MAX_NUMBER:
        return f"too few ticket numbers are left below {MAX_NUMBER}"
    return None


def _crashes(state: State, iterations: int) -> str:
    """An agent that is not logged in finds nothing either, and must not pass for a PR without bugs."""
    ended = [iteration for iteration in state.iterations if iteration.ended]
    outcomes = [worker.outcome for iteration in ended[-iterations:] for worker in iteration.workers]
    crashed = outcomes.count("crashed")
    return f", but {crashed} of {counted(len(outcomes), 'worker')} crashed" if crashed else ""


def seconds_left(state: State) -> float:
    return (state.deadline - clock.now()).total_seconds() if state.deadline else float("inf")


def dry_iterations(ledger: Ledger) -> int:
    """Counts the finished iterations since the last one that found a P0 or P1 of the PR's own."""
    state = ledger.state
    found = (t for t in ledger.tickets.values() if t.is_serious and t.concerns_pr)
    latest = max((state.serious_in.get(ticket.number, state.iteration) for ticket in found), default=0)
    return sum(iteration.ended is not None for iteration in state.iterations[latest:])
