"""Defines start, next, brief, drive, deadline, stop, status and close."""

from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitkb.cli.commands.explore.arguments import (
    Commands,
    add_category,
    add_command,
    cited,
    exploration_of,
    seconds,
    shown,
    ticket_number,
)
from gitkb.cli.output import Line, Output, styled
from gitkb.cli.parser import positive
from gitkb.text.plain import counted

if TYPE_CHECKING:
    from gitkb.explore.books.status import Status
    from gitkb.explore.loop import EndCheck, Plan
    from gitkb.explore.workspace.exploration import Exploration

_WHEN = "4h, 1h30m, 17:00, an ISO date and time, or none"
_CLOSE = "Run 'gitkb explore close' to finish."


def configure(commands: Commands) -> None:
    parser = add_command(commands, "start", start, picks=False)
    parser.add_argument("name", metavar="NAME", help="its folder under .local/, such as pr-186")
    parser.add_argument("--branch", required=True, metavar="B", help="the PR's branch")
    parser.add_argument("--pr", type=positive, metavar="N", help="the PR's number, for comments and CI logs")
    parser.add_argument("--remote", metavar="R", help="where the branch is (default: its upstream, else origin)")
    parser.add_argument("--base", metavar="B", help="the branch it merges into (default: the remote's default)")
    parser.add_argument("--deadline", default="none", metavar="WHEN", help=_WHEN)
    parser.add_argument("--max-tickets", type=positive, metavar="N", help="stop at this many active tickets")

    parser = add_command(commands, "next", next_)
    parser.add_argument("--sequential", action="store_true", help="one or two short workers, however far the deadline")
    add_category(add_command(commands, "brief", brief))

    parser = add_command(commands, "drive", drive)
    parser.add_argument("--agent", metavar="CMD", help="a shell command (default: git config gitkb.explore.agent)")
    parser.add_argument("--post", action="store_true", help="post the comments that the policy allows")
    parser.add_argument("--timeout", type=seconds, metavar="S", help="end a worker after at most S seconds")
    parser.add_argument("--sweep", metavar="KEYWORD", help="run the five sweeps first, unless they have run")

    add_command(commands, "deadline", deadline).add_argument("when", metavar="WHEN", help=_WHEN)
    how = add_command(commands, "stop", stop).add_mutually_exclusive_group()
    how.add_argument("--now", action="store_true", help="have 'drive' end its workers too, instead of waiting for them")
    how.add_argument("--undo", action="store_true", help="take an earlier stop back")
    add_command(commands, "status", status)

    parser = add_command(commands, "close", close)
    meanings = {"keep": "what worked", "problem": "what did not", "try": "a rule for next time, kept as feedback"}
    for key, meaning in meanings.items():
        parser.add_argument(f"--{key}", action="append", default=[], metavar="TEXT", help=f"{meaning}; may be repeated")
    learn = "commit these open P0 and P1 tickets as lessons too (with no number: all of them)"
    parser.add_argument("--learn", nargs="*", type=ticket_number, metavar="N", help=learn)


def start(args: Namespace, out: Output) -> None:
    """Start exploring a PR.

    It fetches the branch and makes .local/NAME/. Your checkout stays as it is.
    """
    from gitkb.explore import starting
    from gitkb.explore.workspace import clock
    from gitkb.explore.workspace.exploration import find_home

    options = {key: getattr(args, key) for key in ("pr", "remote", "base", "deadline", "max_tickets")}
    started = starting.start(find_home(None, out)[0], args.name, args.branch, **options)
    lines = [f"Exploring {started.branch} at {started.head[:10]} in {started.path}."]
    lines.append(f"Deadline: {clock.with_time_left(started.deadline)}.")
    if started.feedback:
        lines.append(f"Earlier feedback goes into every brief: {counted(started.feedback, 'theme')}.")
    out.show(started, lambda _: [*lines, "Run 'gitkb explore next', or 'gitkb explore drive --agent CMD'."])


def next_(args: Namespace, out: Output) -> None:
    """Run the end check and, unless it says stop, open the next iteration.

    The last iteration's sandboxes are removed, and their edits kept as patches beside the logs.
    """
    from gitkb.explore.loop import next_iteration

    exploration = exploration_of(args, out)
    out.show(next_iteration(exploration, sequential=args.sequential), lambda plan: _plan_lines(exploration, plan))


def _plan_lines(exploration: "Exploration", plan: "Plan") -> Iterator[Line]:
    from gitkb.explore.workspace.clock import span

    if plan.action == "stop":
        yield f"Stop: {plan.reason}." + ("" if exploration.read_state().closed else f" {_CLOSE}")
        return
    yield [styled(f"Iteration {plan.iteration}, {plan.mode}", "bold"), f": {plan.reason}."]
    for worker in plan.workers:
        yield f"  cat{worker.category}  {worker.area}: {span(worker.minutes * 60)}, {cited(worker.numbers)}"
        yield styled(f"        {shown(exploration, worker.brief_path)}", "dim")
    yield "Give each worker its brief. When they are done, run 'sync', 'comment' and 'next'."


def brief(args: Namespace, out: Output) -> None:
    """Print a worker's brief as it stands now."""
    from gitkb.explore.loop import current_brief

    out.show(current_brief(exploration_of(args, out), args.cat), lambda worker: worker.brief.splitlines())


def drive(args: Namespace, out: Output) -> None:
    """Run the loop unattended, until the end check says stop.

    Each worker is CMD, run in its own sandbox with its brief on standard input.
    Ctrl-C ends the workers, and the same command resumes.
    """
    from gitkb.explore.drive import Driver

    exploration = exploration_of(args, out)
    driver = Driver(exploration, args.agent, out.say, post=args.post, seconds=args.timeout, keyword=args.sweep)
    try:
        driven = driver.run()
    except KeyboardInterrupt:
        out.note("The workers are ended. The same command resumes.")
        raise
    out.show(driven, lambda _: [f"Stop: {driven.reason}." + ("" if driven.closed else f" {_CLOSE}")])


def deadline(args: Namespace, out: Output) -> None:
    """Move the deadline, and run the end check at once."""
    from gitkb.explore.loop import set_deadline

    out.show(set_deadline(exploration_of(args, out), args.when), _deadline_lines)


def _deadline_lines(check: "EndCheck") -> Iterator[Line]:
    from gitkb.explore.workspace.clock import with_time_left

    yield f"Deadline: {with_time_left(check.deadline)}."
    yield f"Stop: {check.reason}." if check.reason else f"The loop goes on, and the next iteration is {check.mode}."
    if check.overrunning:
        names = ", ".join(f"cat{category}" for category in check.overrunning)
        yield f"The time boxes of {names} end after it. 'drive' ends its workers then; end any others yourself."


def stop(args: Namespace, out: Output) -> None:
    """Have the end check say stop."""
    from gitkb.explore import loop

    check = loop.stop(exploration_of(args, out), now=args.now, undo=args.undo)
    out.show(check, lambda _: [f"No new iteration starts: {check.reason}." if check.reason else "The loop goes on."])


def status(args: Namespace, out: Output) -> None:
    """Show where the exploration stands."""
    from gitkb.explore.books.status import status

    exploration = exploration_of(args, out)
    out.show(status(exploration), lambda report: _status_lines(exploration, report))


def close(args: Namespace, out: Output) -> None:
    """End the exploration: review, lessons, and no sandbox left.

    Resolved P0 and P1 tickets are committed to the branch gitkb/lessons, and open ones are offered.
    It is safe to repeat.
    """
    from gitkb.explore import closing

    exploration = exploration_of(args, out)
    closed = closing.close(exploration, {key: getattr(args, key) for key in ("keep", "problem", "try")}, args.learn)
    lines = list(_status_lines(exploration, closed))
    if closed.incidents:
        lines.append(f"Committed {cited(closed.incidents)} to gitkb/lessons.")
    if closed.offered:
        lines.append(
            f"Still open: {cited(closed.offered)}. 'gitkb explore close --learn [N...]' makes lessons of them."
        )
    if closed.incidents or exploration.read_state().themes:
        lines.append("'gitkb flush --from gitkb/lessons' turns the lessons into pages.")
    out.show(closed, lambda _: lines)


def _status_lines(exploration: "Exploration", report: "Status") -> Iterator[Line]:
    from gitkb.explore.workspace.clock import with_time_left

    counts = ", ".join(f"{total} {state}" for state, total in report.tickets.items() if total)
    outlook = f"stop, since {report.reason}" if report.reason else "continue"
    loop = "closed" if report.closed else outlook
    rows = {
        "Loop": f"{loop}; {counted(report.iteration, 'iteration')}, {report.dry_iterations} dry in a row",
        "Deadline": with_time_left(report.deadline),
        "Tickets": (counts or "none") + (f"; {len(report.malformed)} malformed" if report.malformed else ""),
        "Open P0/P1": cited(report.open_serious) or "none",
        "Said fixed": ", ".join(f"{cited([each.ticket])} by {each.commit[:10]}" for each in report.proposals),
        "To recheck": cited(report.unchecked),
        "Comments": f"{len(report.comments)} posted; {report.latency.summary}" if report.comments else "none posted",
        "Work tree": ", ".join(entry.strip() for entry in report.stray_changes) or "as it was at the start",
        "Summary": shown(exploration, report.summary),
    }
    target = f"PR #{report.pr}, {report.branch}" if report.pr else report.branch
    yield [styled(report.name, "bold"), f": {target} at {report.head[:10]}"]
    yield from (f"  {label:<12}{value}" for label, value in rows.items() if value)
