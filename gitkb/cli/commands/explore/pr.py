"""Defines sync, comment and feedback: what passes between the exploration and people."""

from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitkb.cli.commands.explore.arguments import Commands, add_command, cited, exploration_of, long_text, ticket_number
from gitkb.cli.output import Line, Output, styled
from gitkb.errors import GitkbError
from gitkb.text.plain import counted, shorten

if TYPE_CHECKING:
    from gitkb.explore.pr.policy import Decision
    from gitkb.explore.pr.sync import Synced
    from gitkb.explore.work.learning import Feedback

_MOVES = {"same": "is still at", "advanced": "advanced to", "rewritten": "was rewritten, and is now at"}


def configure(commands: Commands) -> None:
    parser = add_command(commands, "sync", sync)
    parser.add_argument("--reset", action="store_true", help="move your checkout to the PR head, if that loses nothing")

    parser = add_command(commands, "comment", comment)
    parser.add_argument("--post", action="store_true", help="post it with the gh CLI")
    parser.add_argument("--anyway", action="store_true", help="overrule a likely repeat, and the wait for a bundle")
    parser.add_argument("--correct", type=ticket_number, metavar="N", help="correct what was posted about ticket N")
    parser.add_argument("--text", type=long_text, default="", help="the correction; - reads stdin")

    parser = add_command(commands, "feedback", feedback)
    parser.add_argument(
        "text", nargs="?", metavar="TEXT", help="without it, each theme is listed with how often it was raised"
    )
    parser.add_argument("--theme", default="", help="count it under this theme (default: the one it resembles)")


def sync(args: Namespace, out: Output) -> None:
    """Fetch the PR, and tell a push from a rewrite.

    Commits that tickets cite are remapped. A commit that says 'Fixes #0006' proposes resolving that ticket.
    Locations follow their lines, and a ticket whose lines changed is held until it is checked again.
    """
    from gitkb.explore.pr.sync import sync

    out.show(sync(exploration_of(args, out), reset=args.reset), _sync_lines)


def _sync_lines(synced: "Synced") -> Iterator[Line]:
    yield f"The PR {_MOVES[synced.remote]} {synced.head[:10]}."
    for commit in synced.commits:
        cites = f"; cites {cited(commit.cites)}" if commit.cites else ""
        yield [f"  {commit.commit[:10]} {commit.subject}  ", styled(f"({commit.stat or 'no diff'}{cites})", "dim")]
    for old, new in synced.remapped.items():
        yield f"Tickets that cited {old[:10]} now cite {new[:10]}."
    for proposal in synced.proposals:
        claim = f"{proposal.commit[:10]} says that it fixes {cited([proposal.ticket])}."
        yield f"{claim} If so: gitkb explore ticket move {proposal.ticket} resolved"
    if synced.relocated:
        yield f"The locations of {cited(synced.relocated)} followed their lines."
    for number in synced.unchecked:
        push = "This push" if number in synced.touched else "An earlier push"
        yield f"{push} changed the lines of {cited([number])}, which is held from comments until it is checked."
        if number in synced.repeatable:
            yield f"  Run its trial on the new head: gitkb explore recheck {number}"
        else:
            yield f"  Check it, then: gitkb explore ticket move {number} resolved (or active, if it still holds)"
    if synced.remote == "rewritten":
        yield "Run the main dynamic checks again: a rewrite may change behaviour."
    if synced.reset:
        yield "Your checkout is at the PR head."


def comment(args: Namespace, out: Output) -> None:
    """Apply the comment policy, and draft or post what it allows."""
    from gitkb.explore.pr import posting

    if args.text and args.correct is None:
        raise GitkbError("--text is a correction's text", hint="name the ticket with --correct N")
    options = {key: getattr(args, key) for key in ("post", "anyway", "correct", "text")}
    decision = posting.comment(exploration_of(args, out), **options)
    out.show(decision, _comment_lines)
    if not out.json:
        held = (f"{cited([each.ticket])} is held: {each.reason}" for each in decision.held)
        out.note(*(line for line in held if line != decision.reason))
        if decision.body and decision.url is None:
            out.note(f"Draft: {decision.reason}. --post sends it.")


def _comment_lines(decision: "Decision") -> list[str]:
    if decision.url is not None:
        return [f"Posted {decision.url}: {decision.reason}."]
    return decision.body.splitlines() or [f"{decision.decision.capitalize()}: {decision.reason}."]


def feedback(args: Namespace, out: Output) -> None:
    """Put the user's feedback into every later brief, and commit it as a lesson."""
    from gitkb.explore.work.learning import give_feedback

    out.show(give_feedback(exploration_of(args, out), args.text, args.theme), _feedback_lines)


def _feedback_lines(given: "Feedback") -> Iterator[Line]:
    if given.commit:
        yield f"Committed {given.commit[:10]} to {given.branch}."
        theme = given.theme
        if theme is None:
            yield "No brief will hold it, since 'gitkb discard' retired this lesson."
            return
        yield f"It is in every later brief. Raised {counted(theme.times, 'time')}: {theme.rating}."
    elif given.themes:
        yield styled(f"{'Times':<7}{'Lag':<16}{'Class':<41}Theme", "bold")
        yield from (f"{t.times:<7}{t.lag:<16}{t.rating:<41}{shorten(t.theme, 80)}" for t in given.themes)
    else:
        yield "No feedback yet."
