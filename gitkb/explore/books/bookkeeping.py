"""The one way to change an exploration: lock, read, change, save, and bring the summary up to date."""

from collections.abc import Iterator
from contextlib import contextmanager

from gitkb.explore.books.summary import write_summary
from gitkb.explore.tickets.ledger import Ledger
from gitkb.explore.workspace.exploration import Exploration


@contextmanager
def open_ledger(exploration: Exploration) -> Iterator[Ledger]:
    """Every worker waits for this lock, so do nothing slow inside it: no network, no checkout, no user's command.

    Ticket files are written at once and the state at the end. After a kill between them, the next reader counts the
    tickets that the state has not seen, as it does those written by hand.
    """
    with exploration.lock("ledger"):
        ledger = Ledger(exploration)
        for finding in ledger.malformed:
            exploration.reporter.warn(f"{finding.path}:{finding.line}: {finding.message}; the file is left alone")
        yield ledger
        ledger.note_new_tickets()
        exploration.write_state(ledger.state)
        write_summary(ledger)


def read_ledger(exploration: Exploration) -> Ledger:
    """Gives a snapshot, to be read and not changed."""
    with open_ledger(exploration) as ledger:
        return ledger
