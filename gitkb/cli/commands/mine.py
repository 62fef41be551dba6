"""Propose lessons from history that has no tags, best first. Only a decision writes anything.

It reads fixes that tell the cause or the harm, reverts that give a reason, commits with a 'Fixes: <hash>'
trailer, and lines such as 'Constraint:', 'Rejected:', 'Directive:', 'Warn:' and 'learned(scope):'."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial

from gitkb.api import CommandBase
from gitkb.cli.batches import BATCH_SIZE, ask_in_batches
from gitkb.cli.cards import Card, card_lines
from gitkb.cli.decisions import (
    add_decision_flags,
    ask_and_save,
    ask_one_by_one,
    given_decisions,
    lesson_card,
    render_reviewed,
)
from gitkb.cli.output import Line, Output
from gitkb.cli.parser import positive
from gitkb.lessons.actions.review import Decision, Reviewed, with_similar_pages
from gitkb.lessons.mining.deciding import Mined
from gitkb.lessons.records import Lesson
from gitkb.store.project import Project
from gitkb.text.plain import counted

_LISTED_BY_DEFAULT = 25


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="only commits that changed these files or folders")
    parser.add_argument("--since", metavar="WHEN", help="only commits after a date, '6 months ago' or a revision")
    parser.add_argument("--limit", type=positive, metavar="N", help="only the best N")
    add_decision_flags(parser)
    parser.add_argument("--yes", action="store_true", help="accept every proposal that no other flag decides")


def run(args: Namespace, out: Output) -> int:
    base = CommandBase(out)
    decisions = given_decisions(args, "mine")
    mined = base.mine(decisions, since=args.since, limit=args.limit, accept_rest=args.yes, paths=args.paths)
    if mined.reviewed:
        out.show({"lessons": mined.lessons, **asdict(mined.reviewed)}, lambda _: render_reviewed(mined.reviewed))
    elif mined.lessons and out.interactive:
        _ask(base, args, mined, out)
    else:
        listed = mined.lessons[: args.limit or _LISTED_BY_DEFAULT]
        out.show({"lessons": mined.lessons}, lambda _: _listing(base.project, mined, listed))
    return 0


def _ask(base: CommandBase, args: Namespace, mined: Mined, out: Output) -> None:
    cards = _cards(base.project, mined, mined.lessons)
    if len(mined.lessons) > BATCH_SIZE:
        asking = ask_in_batches(base.project, mined.lessons, cards, out)
    else:
        asking = ask_one_by_one(base.project, cards, len(mined.lessons), out)
    ask_and_save(base.project, asking, out, command="mine", save=partial(_save, base, args))


def _save(base: CommandBase, args: Namespace, decisions: Sequence[Decision]) -> Reviewed | None:
    if not decisions:
        return None
    return base.mine(decisions, since=args.since, skip_settled=True, paths=args.paths).reviewed


def _cards(project: Project, mined: Mined, lessons: Sequence[Lesson]) -> Iterator[tuple[Lesson, Card]]:
    for lesson, similar_pages in with_similar_pages(project, lessons):
        card = lesson_card(lesson, similar_pages)
        day = (lesson.sources[0].date or "")[:10]
        commit = ("Commit", f"{mined.subjects[lesson.id]} ({day})")
        yield lesson, card._replace(facts=[commit, *card.facts])


def _listing(project: Project, mined: Mined, listed: Sequence[Lesson]) -> Iterator[Line]:
    if not listed:
        yield "Nothing to propose. 'gitkb mine --help' says what it looks for."
        return
    for _, card in _cards(project, mined, listed):
        yield from card_lines(card)
    shown = f", the best {len(listed):,} shown; --limit sets how many" if len(listed) < mined.total else ""
    yield f"{counted(mined.total, 'proposal')}{shown}."
    yield "Decide on some with --accept ID,ID, --discard ID,ID or --edit ID --text T."
    yield "Accept the rest with --yes, or only the best with --yes --limit N."
