"""Asks about a long list of proposals ten at a time."""

from collections.abc import Iterator, Sequence
from itertools import islice

from gitkb.cli import prompts
from gitkb.cli.cards import Card
from gitkb.cli.decisions import Quit, ask_one_by_one
from gitkb.cli.output import Output
from gitkb.lessons.actions.review import Decision
from gitkb.lessons.records import Lesson
from gitkb.store.project import Project
from gitkb.text.plain import shorten

BATCH_SIZE = 10
_LABEL_LENGTH = 70


def ask_in_batches(
    project: Project, proposals: Sequence[Lesson], cards: Iterator[tuple[Lesson, Card]], out: Output
) -> Iterator[Decision]:
    """`cards` has one for each proposal, and is read only as far as the asking goes."""
    for start in range(0, len(proposals), BATCH_SIZE):
        batch = list(islice(cards, BATCH_SIZE))
        lessons = [lesson for lesson, _ in batch]
        remaining = proposals[start:]
        _show(lessons, start)
        accept_remaining = f"Accept all {len(remaining):,} that remain"
        choices = ["Accept these", "Choose among these", "One by one", "Skip these", accept_remaining, "Quit"]
        question = f"What should become of {start + 1} to {start + len(batch)} of {len(proposals):,}?"
        answer = prompts.select(question, choices)
        if answer == "Quit":
            raise Quit
        if answer == accept_remaining:
            yield from _accepted(remaining)
            return
        if answer == "Accept these":
            yield from _accepted(lessons)
        elif answer == "Choose among these":
            yield from _accepted(_ticked(lessons, start))
        elif answer == "One by one":
            yield from ask_one_by_one(project, batch, len(proposals), out, start)


def _show(lessons: Sequence[Lesson], start: int) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, 1))
    table.add_column(justify="right", style="cyan")
    table.add_column(overflow="fold")
    for position, lesson in enumerate(lessons, start + 1):
        source = lesson.sources[0]
        origin = f" ({(source.commit or '')[:7]}, {(source.date or '')[:10]})"
        table.add_row(str(position), Text.assemble(lesson.text, (origin, "dim")))
    Console().print("", table, "")


def _ticked(lessons: Sequence[Lesson], start: int) -> list[Lesson]:
    by_label = {}
    for position, lesson in enumerate(lessons, start + 1):
        by_label[f"{position} {shorten(lesson.text, _LABEL_LENGTH)}"] = lesson
    return [by_label[label] for label in prompts.checkboxes("Accept which?", list(by_label))]


def _accepted(lessons: Sequence[Lesson]) -> list[Decision]:
    return [Decision(lesson.id, "accept") for lesson in lessons]
