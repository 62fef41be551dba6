"""Defines run, poc, recheck, covered, sweep, ci, roundtrip and clean."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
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
from gitkb.text.plain import counted

if TYPE_CHECKING:
    from gitkb.explore.work.trials import Trial
    from gitkb.explore.workspace.exploration import Exploration

_COLOURS = {"ok": "green", "attention": "yellow", "skipped": "dim"}
_NEXT_STEPS = {
    "proven": "A comment will show the command and the patch.",
    "builds": "A comment will say that the proposal only builds. To show more, give a command that fails without it.",
    "failed": "Revise the patch or the proposal, or state that no fix exists.",
    "unchanged": "Apply the fix in {sandbox}, and run it again.",
    "borrowed": "Take that fix out of {sandbox}, apply this ticket's, and run it again.",
    "fixed": "If you agree: gitkb explore ticket move {number} resolved",
    "stale": "Apply the fix anew in a sandbox, and run 'poc' again.",
}
_REGENERATE = "a shell command that rewrites the generated files (default: git config gitkb.explore.regenerate)"


def configure(commands: Commands) -> None:
    runner, prover = add_command(commands, "run", run), add_command(commands, "poc", poc)
    runner.usage, prover.usage = "%(prog)s [OPTIONS] -- CMD...", "%(prog)s N [OPTIONS] -- CMD..."
    prover.add_argument("number", type=ticket_number, metavar="N", help="the ticket whose fix is tried")
    for parser in (runner, prover):
        parser.takes_command = True
        add_category(parser)
        _add_timeout(parser)
    runner.add_argument("--label", help="a word for the log's name (default: the command's)")

    parser = add_command(commands, "recheck", recheck)
    parser.add_argument("number", type=ticket_number, metavar="N", help="the ticket whose trial is repeated")
    _add_timeout(parser)
    parser = add_command(commands, "covered", covered)
    parser.add_argument("text", metavar="TEXT", help="the angle, and what came of it")
    add_category(parser)

    parser = add_command(commands, "sweep", sweep)
    parser.add_argument("keyword", metavar="KEYWORD", help="the name of the PR's main feature")
    parser.add_argument("--regenerate", metavar="CMD", help=_REGENERATE)
    parser.add_argument("--ci-log", type=Path, metavar="FILE", help="count this log instead of GitHub Actions'")

    parser = add_command(commands, "ci", ci)
    parser.add_argument("--log", type=Path, metavar="FILE", help="count this log instead of GitHub Actions'")
    parser = add_command(commands, "roundtrip", roundtrip)
    parser.add_argument("--regenerate", metavar="CMD", help=_REGENERATE)
    _add_timeout(parser)
    add_command(commands, "clean", clean)


def _add_timeout(parser: ArgumentParser) -> None:
    parser.add_argument("--timeout", type=seconds, metavar="S", help="end it after S seconds (default: 30 minutes)")


def run(args: Namespace, out: Output) -> int:
    """Run a command in a sandbox, and save all its output.

    The exit status is the command's, or 124 when its time ran out.
    """
    from gitkb.explore.work.evidence import run_command

    exploration = exploration_of(args, out)
    done = run_command(exploration, args.command, args.cat, seconds=args.timeout, label=args.label)
    verdict = styled(f"Exit code {done.exit_code}", "red" if done.exit_code else "green")
    out.show(done, lambda _: [*done.excerpt, [verdict, f". Whole log: {shown(exploration, done.log)}"]])
    return done.exit_code


def poc(args: Namespace, out: Output) -> int:
    """Try a ticket's fix in a sandbox, and record the result.

    Apply the fix in the sandbox first. If the command passes, it is run without that patch, and with it again.
    The exit status is the command's, with the patch.
    """
    from gitkb.explore.work.trials import prove_fix

    exploration = exploration_of(args, out)
    done = prove_fix(exploration, args.number, args.command, args.cat, seconds=args.timeout)
    _show_trial(exploration, args.number, done, out)
    return done.exit_code


def recheck(args: Namespace, out: Output) -> None:
    """Repeat a ticket's trial on the PR's newest head.

    It runs the recorded command in a fresh sandbox, without the recorded patch and then with it.
    """
    from gitkb.explore.work import trials

    exploration = exploration_of(args, out)
    trial = trials.recheck(exploration, args.number, seconds=args.timeout)
    _show_trial(exploration, args.number, trial, out)
    if trial.verdict == "failed" and not out.json:
        out.note("That sandbox was fresh. If the command needs what you installed, run 'poc' in your own.")


def _show_trial(exploration: "Exploration", number: int, trial: "Trial", out: Output) -> None:
    from gitkb.explore.work.trials import VERDICTS

    verdict = f"The PoC for {cited([number])} {VERDICTS[trial.verdict]}"
    if trial.verdict == "failed":
        verdict += f" with exit code {trial.exit_code}"
    colour = {"proven": "green", "fixed": "green", "failed": "red"}.get(trial.verdict, "yellow")
    ending = [styled(verdict, colour), f". Whole log: {shown(exploration, trial.log)}"]
    advice = _NEXT_STEPS[trial.verdict].format(number=number, sandbox=shown(exploration, trial.sandbox))
    if trial.unchecked and trial.verdict != "fixed":
        advice = f"{cited([number])} stays held after the push. Check it, then move it to resolved or active."
    out.show(trial, lambda _: [*trial.excerpt, ending, advice])


def covered(args: Namespace, out: Output) -> None:
    """Record an angle that a worker tried, so that later briefs show it."""
    from gitkb.explore.work.covering import record_angle

    angle = record_angle(exploration_of(args, out), args.text, args.cat)
    out.show(angle, lambda _: [f"Recorded for cat{angle.category}. Later briefs show it."])


def sweep(args: Namespace, out: Output) -> None:
    """Run the five quick checks of a first iteration.

    They look for the keyword in the docs, BREAKING in the description, drift of generated files,
    CI warnings, and a changelog.
    """
    from gitkb.explore.work import sweeps

    done = sweeps.sweep(exploration_of(args, out), args.keyword, regenerate=args.regenerate, ci_log=args.ci_log)
    lines = ([f"{s.check:<11}", styled(f"{s.result:<11}", _COLOURS[s.result]), s.detail] for s in done)
    out.show({"sweeps": done}, lambda _: lines)


def ci(args: Namespace, out: Output) -> None:
    """Save the latest CI logs, and count their warnings against the baseline."""
    from gitkb.explore.work.ci import count_warnings

    exploration = exploration_of(args, out)
    runs = count_warnings(exploration, args.log)
    lines: list[Line] = []
    for each in runs:
        count = f"{each.workflow} {each.id}: {counted(each.warnings, 'warning')} ({each.change:+})  "
        lines.append([count, styled(shown(exploration, each.log), "dim")])
    out.show({"runs": runs}, lambda _: lines or ["The branch has no finished CI run."])


def roundtrip(args: Namespace, out: Output) -> int:
    """Regenerate the generated files in a fresh sandbox, and expect no diff.

    A diff gets a ticket, and exit status 1.
    """
    from gitkb.explore.work.drift import round_trip

    exploration = exploration_of(args, out)
    trip = round_trip(exploration, args.regenerate, seconds=args.timeout)
    lines = ["Regenerating changes nothing."]
    if trip.exit_code:
        lines = [f"Regenerating failed with exit code {trip.exit_code}. Whole log: {shown(exploration, trip.log)}"]
    elif trip.ticket and trip.patch:
        lines = [f"Regenerating changes {counted(len(trip.changed), 'file')}; see {cited([trip.ticket])}."]
        lines += [*(f"  {path}" for path in trip.changed), f"Diff: {shown(exploration, trip.patch)}"]
    out.show(trip, lambda _: lines)
    return int(bool(trip.exit_code or trip.changed))


def clean(args: Namespace, out: Output) -> int:
    """Check that the user's work tree is as it was at the start.

    It changes nothing. The exit status is 1 when git status shows something new.
    """
    from gitkb.explore.workspace.sandboxes import stray_changes

    exploration = exploration_of(args, out)
    strays, root = stray_changes(exploration, exploration.read_state()), exploration.project.root
    lines = [f"New in {root} since the start:", *strays] if strays else [f"{root} is as it was at the start."]
    out.show({"clean": not strays, "stray_changes": strays}, lambda _: lines)
    return int(bool(strays))
