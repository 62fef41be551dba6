"""Opens iterations until the end check says stop."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import count, islice

from gitkb.errors import GitkbError
from gitkb.explore.books.bookkeeping import open_ledger, read_ledger
from gitkb.explore.books.coverage import productive_categories
from gitkb.explore.books.endcheck import dry_iterations, reason_to_stop, seconds_left
from gitkb.explore.briefs import Briefs
from gitkb.explore.tickets.ledger import Ledger
from gitkb.explore.workspace import clock
from gitkb.explore.workspace.exploration import Exploration
from gitkb.explore.workspace.sandboxes import category_for, ensure_sandbox, retire_sandboxes, sandbox_name
from gitkb.explore.workspace.state import Iteration, State, Worker
from gitkb.store.files import write_atomically

DRIVE_LOCK = "drive"
_FEW_ITERATIONS = 2


@dataclass(frozen=True)
class Assignment:
    category: int
    area: str
    numbers: list[int]
    minutes: float
    sandbox: str
    brief_path: str
    brief: str


@dataclass(frozen=True)
class Plan:
    action: str
    reason: str
    iteration: int
    mode: str = "parallel"
    workers: list[Assignment] = field(default_factory=list)


@dataclass(frozen=True)
class EndCheck:
    action: str
    reason: str | None
    deadline: datetime | None
    remind_at: datetime | None
    mode: str  # Of the next iteration.
    overrunning: list[int]  # The categories whose time box now ends after the deadline.


def busy_driving(exploration: Exploration) -> GitkbError:
    return GitkbError(f"'drive' or 'next' is running {exploration.name}", "wait, or run 'gitkb explore stop --now'")


def next_iteration(exploration: Exploration, *, sequential: bool = False) -> Plan:
    with exploration.lock(DRIVE_LOCK, refusal=busy_driving(exploration)):
        ledger, reason = advance(exploration, sequential=sequential)
        iteration = ledger.state.open_iteration
        if iteration is None:
            return Plan("stop", reason, ledger.state.iteration, _mode(ledger))
        briefs = Briefs(ledger)
        workers = [assign(ledger, briefs, worker) for worker in iteration.workers]
        return Plan("continue", reason, iteration.number, iteration.mode, workers)


def advance(exploration: Exploration, *, sequential: bool = False) -> tuple[Ledger, str]:
    """Ends the open iteration, runs the end check and, unless it says stop, opens the next. Gives the reason too."""
    retire_sandboxes(exploration, exploration.read_state())
    with open_ledger(exploration) as ledger:
        end_iteration(ledger.state)
        reason = reason_to_stop(ledger)
        if reason:
            return ledger, reason
        mode = "sequential" if sequential else _mode(ledger)
        workers = _workers(ledger, mode)
        ledger.state.iterations.append(Iteration(ledger.state.iteration + 1, mode, clock.now(), workers))
        return ledger, _outlook(ledger, mode)


def end_iteration(state: State) -> None:
    iteration = state.open_iteration
    if iteration:
        iteration.ended = clock.now()


def assign(ledger: Ledger, briefs: Briefs, worker: Worker) -> Assignment:
    """Makes the worker's sandbox, and writes its brief beside the logs."""
    exploration, name = ledger.exploration, sandbox_name(ledger.state.iteration, worker.category)
    ensure_sandbox(exploration, name, ledger.state.head)
    brief, file = briefs.render(worker), f"log/{name}-brief.md"
    write_atomically(exploration.path(file), brief.encode(errors="replace"))
    sandbox, path = exploration.relative(f"tmp/{name}"), exploration.relative(file)
    area, minutes = ledger.settings.area(worker.category), round(worker.seconds / 60, 2)
    return Assignment(worker.category, area, worker.numbers, minutes, sandbox, path, brief)


def current_brief(exploration: Exploration, category: int | None) -> Assignment:
    """Gives a worker's brief as it stands now, with the feedback and tickets that came since `next`."""
    ledger, category = read_ledger(exploration), category_for(exploration, category)
    iteration = ledger.state.open_iteration
    workers = iteration.workers if iteration else []
    for worker in workers:
        if worker.category == category:
            return assign(ledger, Briefs(ledger), worker)
    raise GitkbError(f"category {category} is in no open iteration", hint="'gitkb explore next' opens one")


def set_deadline(exploration: Exploration, when: str) -> EndCheck:
    deadline = clock.parse_deadline(when)
    with open_ledger(exploration) as ledger:
        ledger.state.deadline = deadline
        return end_check(ledger)


def stop(exploration: Exploration, *, now: bool = False, undo: bool = False) -> EndCheck:
    with open_ledger(exploration) as ledger:
        ledger.state.stopped, ledger.state.stop_workers = not undo, now and not undo
        return end_check(ledger)


def end_check(ledger: Ledger) -> EndCheck:
    state, reason = ledger.state, reason_to_stop(ledger)
    deadline, iteration = state.deadline, state.open_iteration
    overrunning = []
    if deadline and iteration:
        for worker in iteration.workers:
            ends = iteration.started + timedelta(seconds=worker.seconds - 1)
            if worker.outcome is None and ends > deadline:
                overrunning.append(worker.category)
    remind_at = deadline - clock.REMINDER if deadline and seconds_left(state) > 0 else None
    return EndCheck("stop" if reason else "continue", reason, deadline, remind_at, _mode(ledger), overrunning)


def _mode(ledger: Ledger) -> str:
    return "sequential" if seconds_left(ledger.state) < ledger.settings.sequential_below_minutes * 60 else "parallel"


def _workers(ledger: Ledger, mode: str) -> list[Worker]:
    settings, left = ledger.settings, seconds_left(ledger.state)
    categories, seconds = settings.category_numbers(), settings.worker_minutes * 60
    if mode == "sequential":
        seconds = min(seconds, settings.sequential_minutes * 60)
        categories = sorted(_most_promising(ledger)[: 2 if left >= 2 * seconds else 1])
    free_numbers = count(ledger.highest_number() + 1)
    share = settings.numbers_per_category
    return [Worker(category, list(islice(free_numbers, share)), min(seconds, left)) for category in categories]


def _most_promising(ledger: Ledger) -> list[int]:
    """Puts first the categories that have waited longest, and among them those that found the most P0 and P1."""
    last_run = {worker.category: each.number for each in ledger.state.iterations for worker in each.workers}
    found = Counter(ticket.category for ticket in ledger.tickets.values() if ticket.is_serious)
    return sorted(ledger.settings.category_numbers(), key=lambda number: (last_run.get(number, 0), -found[number]))


def _outlook(ledger: Ledger, mode: str) -> str:
    settings, left = ledger.settings, seconds_left(ledger.state)
    remarks = ["no end condition holds"]
    if ledger.state.deadline:
        remarks.append(f"{clock.span(left)} to the deadline")
    dry = dry_iterations(ledger)
    if dry >= settings.dry_iterations:
        productive = ", ".join(f"cat{number}" for number in productive_categories(ledger))
        remarks.append(f"{dry} iterations in a row without a new P0 or P1, but no slowing down in {productive}")
    elif dry:
        remarks.append(f"{dry} of {settings.dry_iterations} iterations in a row without a new P0 or P1")
    if mode == "parallel" and left < (_FEW_ITERATIONS + 1) * settings.worker_minutes * 60:
        remarks.append("few iterations are left, so consider 'next --sequential'")
    return "; ".join(remarks)
