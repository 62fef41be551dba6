"""Accept, edit or discard each pending lesson. The decisions become one commit; Ctrl-C keeps those already made."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from functools import partial

from gitkb.api import CommandBase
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
from gitkb.lessons.actions.review import with_similar_pages
from gitkb.lessons.records import Lesson
from gitkb.store.project import Project
from gitkb.text.plain import counted

_NOTHING_TO_REVIEW = ("No auto-accumulated knowledge to review.", "To write a page yourself, run 'gitkb add'.")
_MAX_LISTED = 200


def configure(parser: ArgumentParser) -> None:
    add_decision_flags(parser)


def run(args: Namespace, out: Output) -> int:
    base = CommandBase(out)
    decisions = given_decisions(args, "review")
    if decisions:
        out.show(base.review(decisions), render_reviewed)
        return 0
    lessons = base.pending()
    if lessons and out.interactive:
        save = partial(base.review, skip_settled=True)
        asking = ask_one_by_one(base.project, _cards(base.project, lessons), len(lessons), out)
        ask_and_save(base.project, asking, out, command="review", save=save)
    else:
        out.show({"lessons": lessons}, lambda _: _listing(base.project, lessons))
    return 0


def _cards(project: Project, lessons: Sequence[Lesson]) -> Iterator[tuple[Lesson, Card]]:
    for lesson, similar_pages in with_similar_pages(project, lessons):
        yield lesson, lesson_card(lesson, similar_pages)


def _listing(project: Project, lessons: Sequence[Lesson]) -> Iterator[Line]:
    if not lessons:
        yield from _NOTHING_TO_REVIEW
        return
    for _, card in _cards(project, lessons[:_MAX_LISTED]):
        yield from card_lines(card)
    shown = f", the first {_MAX_LISTED} shown" if len(lessons) > _MAX_LISTED else ""
    yield f"{counted(len(lessons), 'pending lesson')}{shown}."
    yield "Decide with: gitkb review --accept ID, --discard ID, or --edit ID --text T"
