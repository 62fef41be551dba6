"""Propose lessons from history that has no tags, best first. Only a decision writes anything.

It reads reverts that give a reason, commits with a 'Fixes: <hash>' trailer, and lines
such as 'Constraint:', 'Rejected:', 'Directive:', 'Warn:' and 'learned(scope):'."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial

from gitkb.cli.cards import Card, card_lines
from gitkb.cli.decisions import add_decision_flags, ask_about_each, given_decisions, lesson_card, render_reviewed
from gitkb.cli.output import Line, Output
from gitkb.cli.parser import positive
from gitkb.lessons.actions.review import with_similar_pages
from gitkb.lessons.mining.deciding import Proposals
from gitkb.lessons.records import Lesson
from gitkb.store.project import Project
from gitkb.text.plain import counted
from gitkb.text.secrets import redact

_LISTED_BY_DEFAULT = 25


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--since", metavar="WHEN", help="only commits after a date, '6 months ago' or a revision")
    parser.add_argument("--limit", type=positive, metavar="N", help="only the best N")
    add_decision_flags(parser)
    parser.add_argument("--yes", action="store_true", help="accept every proposal that no other flag decides")


def run(args: Namespace, out: Output) -> int:
    project, decisions = Project.open(reporter=out), given_decisions(args, "mine")
    proposals = Proposals(project, since=args.since, limit=args.limit)
    if decisions or args.yes:
        result = proposals.decide(decisions, accept_rest=args.yes)
        decided = proposals.lessons([*result.accepted, *result.edited, *result.discarded])
        out.show({"lessons": decided, **asdict(result)}, lambda _: render_reviewed(result))
    elif proposals.best and out.interactive:
        save = partial(proposals.decide, skip_settled=True)
        cards = _cards(project, proposals, proposals.best)
        ask_about_each(project, cards, len(proposals.best), out, command="mine", save=save)
    else:
        listed = proposals.best[: args.limit or _LISTED_BY_DEFAULT]
        out.show({"lessons": proposals.lessons(proposals.best)}, lambda _: _listing(project, proposals, listed))
    return 0


def _cards(project: Project, proposals: Proposals, ids: Sequence[str]) -> Iterator[tuple[Lesson, Card]]:
    for lesson, similar in with_similar_pages(project, proposals.lessons(ids)):
        card = lesson_card(lesson, similar)
        commit = f"{redact(proposals.subject_of(lesson.id))} ({(lesson.sources[0].date or '')[:10]})"
        yield lesson, card._replace(facts=[("Commit", commit), *card.facts])


def _listing(project: Project, proposals: Proposals, ids: Sequence[str]) -> Iterator[Line]:
    if not ids:
        yield "Nothing to propose. 'gitkb mine --help' says what it looks for."
        return
    for _, card in _cards(project, proposals, ids):
        yield from card_lines(card)
    shown = f", the best {len(ids):,} shown; --limit sets how many" if len(ids) < proposals.total else ""
    yield f"{counted(proposals.total, 'proposal')}{shown}."
    yield "Decide with: gitkb mine --accept ID, --discard ID, --edit ID --text T, or --yes to accept all"
