"""`FINAL-SUMMARY.md`, rewritten whenever the ledger is opened. What stands under its Notes heading is kept."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from gitkb.explore.books.endcheck import reason_to_stop
from gitkb.explore.books.latency import current_latency, described
from gitkb.explore.tickets.families import family_clusters
from gitkb.explore.tickets.ledger import Ledger
from gitkb.explore.tickets.ticket_format import cite
from gitkb.explore.workspace import clock
from gitkb.explore.workspace.exploration import Exploration
from gitkb.explore.workspace.logs import against_baseline, new_log
from gitkb.explore.workspace.state import Worker
from gitkb.store.files import read_limited, write_atomically
from gitkb.text.markdown import cell, code, inline
from gitkb.text.plain import decode, printable

SUMMARY = "FINAL-SUMMARY.md"
MAX_SUMMARY_BYTES = 64 << 20
_PATHS_IN_CELL = 3
_NOTES = "## Notes"
_NOTES_REMARK = "<!-- gitkb rewrites everything above this heading, and keeps what you write below it. -->"


def write_summary(ledger: Ledger) -> None:
    path = ledger.exploration.path(SUMMARY)
    before = decode(read_limited(path, MAX_SUMMARY_BYTES)) if path.exists() else ""
    notes = re.search(rf"(?im)^{_NOTES} *$", before)
    kept = before[notes.start() :] if notes else f"{_NOTES}\n\n{_NOTES_REMARK}\n"
    text = printable("\n\n".join(filter(None, _blocks(ledger)))) + f"\n\n{kept}"
    if text != before:
        write_atomically(path, text.encode())


def set_foreign_summary_aside(exploration: Exploration) -> None:
    """An exploration that was begun by hand has a summary that somebody wrote."""
    path = exploration.path(SUMMARY)
    if path.exists() and _NOTES_REMARK not in decode(read_limited(path, MAX_SUMMARY_BYTES)):
        aside = new_log(exploration, "iter0", "earlier summary", ".md")
        path.replace(exploration.project.root / aside)
        exploration.reporter.warn(f"the {SUMMARY} that was there is now {aside}")


def _blocks(ledger: Ledger) -> Iterator[str]:
    state = ledger.state
    yield f"# FINAL SUMMARY — {inline(ledger.exploration.name)}"
    yield _bullets(_facts(ledger))
    if state.closed:
        yield "## Closing snapshot\n\n" + _bullets(_snapshot(ledger))
    yield _table("Iteration log", "Iter, Kicked at, Cats, New tickets, PR comments", _iterations(ledger), always=True)
    posts = [
        (post.iteration, post.kind, _cited(c.ticket for c in post.claims), cell(str(post.url)), described(post.latency))
        for post in state.delivered
    ]
    yield _table("PR comments posted", "Iter, Kind, Tickets, URL, Latency", posts, always=True)
    title = "Ticket clusters (close-time snapshot)" if state.closed else "Ticket clusters"
    yield _table(title, "Family, Active count, Tickets, Follow-up PR scope", _clusters(ledger), always=True)
    yield _follow_ups(ledger)
    tickets = [(t.id, t.severity, t.state, t.family or "", cell(t.title)) for t in ledger.tickets.values()]
    yield _table("Tickets", "Ticket, Severity, State, Family, Title", tickets, always=True)
    proposals = [(cite(each.ticket), code(each.commit[:10]), cell(each.subject)) for each in ledger.proposals()]
    yield _table("Proposed as resolved", "Ticket, Commit, Subject", proposals)
    touched = [(cite(number), cell(ledger.tickets[number].title)) for number in ledger.unchecked()]
    yield _table("Changed by a push, and not checked since", "Ticket, Title", touched)
    merged = [(cite(number), cite(into)) for number, into in state.merged.items()]
    yield _table("Merged tickets", "Ticket, Merged into", merged)
    angles = sorted(state.angles, key=lambda angle: angle.category)
    yield _table("Angles covered", "Cat, Iter, Angle", [(a.category, a.iteration, cell(a.text)) for a in angles])
    malformed = [(cell(f"{each.path}:{each.line}"), cell(each.message)) for each in ledger.malformed]
    yield _table("Malformed tickets", "File, Problem", malformed)
    yield _table("Sweeps", "Check, Result, Detail", [(s.check, s.result, cell(s.detail)) for s in state.sweeps])
    runs = [(cell(r.id), cell(r.workflow), r.warnings, f"{by:+}") for r, by in against_baseline(state.ci_runs)]
    yield _table("CI warnings", "Run, Workflow, Warnings, Against baseline", runs)
    themes = [(cell(t.theme), t.times, code(t.commit[:10]), t.lag, t.rating) for t in state.themes]
    yield _table("Feedback lag", "Theme, Times raised, Went into, Lag, Class", themes)
    if state.closed:
        yield "## Keep / Problem / Try"
        for heading, items in _review(ledger).items():
            yield f"### {heading}\n\n" + (_bullets(map(inline, items)) or "Nothing.")


def _facts(ledger: Ledger) -> Iterator[str]:
    state, latency = ledger.state, current_latency(ledger.state)
    where = f"{code(state.branch)} at {code(state.head[:10])}"
    yield f"Target PR: #{state.pr}, {where}" if state.pr else f"Target PR: {where}"
    yield f"Started: {clock.stamp(state.started)}"
    yield f"Deadline: {clock.stamp(state.deadline)}"
    reason = reason_to_stop(ledger)
    outlook = f"ready to close, since {reason}" if reason else "running"
    yield "Status: closed" if state.closed else f"Status: {outlook}"
    if state.delivered:
        yield f"Maintainer latency: {latency.summary}"


def _snapshot(ledger: Ledger) -> Iterator[str]:
    state = ledger.state
    states = Counter(ticket.state for ticket in ledger.tickets.values())
    yield f"Closed: {clock.stamp(state.closed)}, since {inline(state.closed_because)}"
    yield ", ".join([f"Tickets: {len(ledger.tickets)} in all", *(f"{n} {name}" for name, n in sorted(states.items()))])
    yield f"Open P0 and P1: {_cited(t.number for t in ledger.active if t.is_serious) or 'none'}"
    yield f"Comments posted: {len(state.delivered)}"
    yield f"Maintainer reaction: {described(current_latency(state).seconds)}"
    yield f"Work tree: {', '.join(map(code, state.dirty_at_close)) or 'clean, or as it was at the start'}"


def _iterations(ledger: Ledger) -> list[Sequence[object]]:
    state = ledger.state
    filed = Counter(state.filed_in[number] for number in ledger.tickets)
    posted = Counter(post.iteration for post in state.delivered)
    rows: list[Sequence[object]] = [(0, "before the first", "", filed[0], posted[0])] if filed[0] else []
    for each in state.iterations:
        workers = ", ".join(map(_worker_label, each.workers))
        rows.append((each.number, clock.stamp(each.started), workers, filed[each.number], posted[each.number]))
    return rows


def _worker_label(worker: Worker) -> str:
    return f"{worker.category} ({worker.outcome})" if _failed(worker.outcome) else str(worker.category)


def _clusters(ledger: Ledger) -> list[Sequence[object]]:
    rows: list[Sequence[object]] = []
    for each in family_clusters(ledger):
        scope = f"up to {each.severity}"
        if each.paths:
            scope += ", in " + cell(", ".join(map(code, each.paths[:_PATHS_IN_CELL])))
        rows.append((cell(f"{each.family or ''} {each.name}"), len(each.tickets), _cited(each.tickets), scope))
    return rows


def _follow_ups(ledger: Ledger) -> str:
    """Proposes one PR for each family that has active tickets, the most severe first."""
    blocks = []
    for each in sorted(family_clusters(ledger), key=lambda cluster: (cluster.family is None, cluster.severity)):
        name = inline(f"{each.family} {each.name}") if each.family else "Tickets without a family"
        tickets = sorted((ledger.tickets[number] for number in each.tickets), key=lambda ticket: ticket.severity)
        blocks += [f"### {name}", _bullets(f"{t.id} {t.severity} {inline(t.title)}" for t in tickets)]
        if each.paths:
            blocks.append(f"Files: {', '.join(map(code, each.paths))}")
    return "\n\n".join(["## Proposed follow-up PRs", *blocks]) if blocks else ""


def _review(ledger: Ledger) -> dict[str, list[str]]:
    """Lists what people gave to `close`, then what the ledger itself shows."""
    state = ledger.state
    review = {heading: list(state.review.get(heading.lower(), [])) for heading in ("Keep", "Problem", "Try")}
    workers = [worker for iteration in state.iterations for worker in iteration.workers]
    for category in ledger.settings.category_numbers():
        found = [ticket for ticket in ledger.tickets.values() if ticket.category == category]
        name = f"Category {category} ({ledger.settings.area(category)})"
        serious = _cited(ticket.number for ticket in found if ticket.is_serious and ticket.concerns_pr)
        if serious:
            review["Keep"].append(f"{name} found P0 or P1: {serious}")
        elif not found and any(worker.category == category for worker in workers):
            review["Try"].append(f"{name} filed nothing: give it other angles")
    corrections = (post for post in state.delivered if post.kind == "correction")
    problems = {
        "Workers that crashed or ran out of time": sum(_failed(worker.outcome) for worker in workers),
        "Comments had to be corrected for": _cited(claim.ticket for post in corrections for claim in post.claims),
        "Fix proposals without a passing PoC": _cited(
            t.number for t in ledger.active if t.is_serious and t.fix_digest and not ledger.is_proven(t)
        ),
    }
    review["Problem"] += [f"{problem}: {cases}" for problem, cases in problems.items() if cases]
    review["Problem"] += [f"{t.id} {t.title}" for t in ledger.tickets.values() if t.state == "methodology"]
    review["Try"] += [
        f"Make a core rule of what was raised {t.times} times: {t.theme}" for t in state.themes if t.promote
    ]
    return review


def _failed(outcome: str | None) -> bool:
    return outcome in ("crashed", "timed out")


def _cited(numbers: Iterable[int]) -> str:
    return ", ".join(map(cite, numbers))


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _table(title: str, columns: str, rows: Sequence[Sequence[object]], *, always: bool = False) -> str:
    if not rows:
        return f"## {title}\n\nNone." if always else ""
    names = columns.split(", ")
    lines = (f"| {' | '.join(map(str, row))} |" for row in [names, ["---"] * len(names), *rows])
    return "\n".join([f"## {title}", "", *lines])
