"""Accept, edit or discard each pending lesson. The decisions become one commit; Ctrl-C keeps those already made."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from functools import partial

from gitkb.cli.cards import card_lines
from gitkb.cli.decisions import add_decision_flags, ask_about_each, given_decisions, lesson_card, render_reviewed
from gitkb.cli.output import Line, Output
from gitkb.lessons.actions.review import lessons_to_review, review, with_similar_pages
from gitkb.lessons.records import Lesson
from gitkb.store.project import Project
from gitkb.text.plain import counted

_NOTHING = ("No auto-accumulated knowledge to review.", "To write a page yourself, run 'gitkb add'.")
_LISTED = 200


def configure(parser: ArgumentParser) -> None:
    add_decision_flags(parser)


def run(args: Namespace, out: Output) -> int:
    project = Project.open(reporter=out)
    if decisions := given_decisions(args, "review"):
        out.show(review(project, decisions), render_reviewed)
    elif (lessons := lessons_to_review(project)) and out.interactive:
        cards = ((lesson, lesson_card(lesson, similar)) for lesson, similar in with_similar_pages(project, lessons))
        save = partial(review, project, skip_settled=True)
        ask_about_each(project, cards, len(lessons), out, command="review", save=save)
    else:
        out.show({"lessons": lessons}, lambda _: _listing(project, lessons))
    return 0


def _listing(project: Project, lessons: Sequence[Lesson]) -> Iterator[Line]:
    if not lessons:
        yield from _NOTHING
        return
    for lesson, similar in with_similar_pages(project, lessons[:_LISTED]):
        yield from card_lines(lesson_card(lesson, similar))
    shown = f", the first {_LISTED} shown" if len(lessons) > _LISTED else ""
    yield f"{counted(len(lessons), 'pending lesson')}{shown}."
    yield "Decide with: gitkb review --accept ID, --discard ID, or --edit ID --text T"
