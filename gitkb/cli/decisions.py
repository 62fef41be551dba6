"""Accept, Edit or Discard, by flag or by prompt: what `review` and `mine` share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence

from gitkb.cli import prompts
from gitkb.cli.cards import Card, show_card
from gitkb.cli.editor import edit_text
from gitkb.cli.output import Line, Output
from gitkb.errors import GitkbError
from gitkb.lessons.actions.review import Decision, Reviewed, read_rewording
from gitkb.lessons.records import Lesson, Source
from gitkb.lessons.syntax.wording import refuse_secret
from gitkb.store.project import Project
from gitkb.store.transaction import refuse_unfinished_operation
from gitkb.text.plain import counted

_EDITING_HELP = """
# Reword the lesson above. The tag sets its type and category, as in [INCIDENT:api].
# Lines that start with '#' are ignored, and an empty text cancels the edit.
"""
_SOURCES_SHOWN, _PAGES_SHOWN = 3, 30


def add_decision_flags(parser: ArgumentParser) -> None:
    for flag, does in (("accept", "write its page"), ("discard", "retire it"), ("edit", "write its page from --text")):
        parser.add_argument(f"--{flag}", action="append", default=[], metavar="ID", help=f"{does}; repeatable")
    parser.add_argument("--text", action="append", default=[], metavar="T", help="the new wording, one for each --edit")


def given_decisions(args: Namespace, command: str) -> list[Decision]:
    if len(args.edit) != len(args.text):
        raise GitkbError("each --edit needs one --text", f"run: gitkb {command} --edit ID --text 'the new wording'")
    return [
        *(Decision(id_, "accept") for id_ in args.accept),
        *(Decision(id_, "edit", text) for id_, text in zip(args.edit, args.text, strict=True)),
        *(Decision(id_, "discard") for id_ in args.discard),
    ]


def ask_about_each(
    project: Project,
    cards: Iterable[tuple[Lesson, Card]],
    total: int,
    out: Output,
    *,
    command: str,
    save: Callable[[Sequence[Decision]], Reviewed],
) -> None:
    """Saves the decisions made so far, however the asking ends."""
    refuse_unfinished_operation(project.repo, command)
    decisions: list[Decision] = []
    try:
        for position, (lesson, card) in enumerate(cards, 1):
            show_card(card, position, total)
            decisions += _decide(project, lesson, out)
    except _Quit:
        pass
    finally:
        try:
            out.show(save(decisions), render_reviewed)
        except GitkbError:
            out.note("Your decisions were not saved. This repeats them:", f"  gitkb {command} {_as_flags(decisions)}")
            raise


class _Quit(Exception):
    pass


def _decide(project: Project, lesson: Lesson, out: Output) -> list[Decision]:
    """Asks until the answer is one that can be carried out."""
    wording = f"[{lesson.type.upper()}] {lesson.text}"
    while True:
        try:
            match prompts.select("What should become of it?", ("Accept", "Edit", "Discard", "Skip", "Quit")):
                case "Accept":
                    refuse_secret(lesson.text, "the lesson")
                    return [Decision(lesson.id, "accept")]
                case "Edit":
                    lines = edit_text(project.repo, f"{wording}\n{_EDITING_HELP}", "LESSON.txt").split("\n")
                    if edited := " ".join(line for line in lines if not line.startswith("#")).strip():
                        wording = edited
                        read_rewording(wording, project)
                        return [Decision(lesson.id, "edit", wording)]
                case "Discard":
                    return [Decision(lesson.id, "discard")]
                case "Skip":
                    return []
                case _:
                    raise _Quit
        except GitkbError as error:
            out.fail(error)


def _as_flags(decisions: Sequence[Decision]) -> str:
    from shlex import quote

    return " ".join(f"--{d.action} {d.id}" + (f" --text={quote(d.text)}" if d.text else "") for d in decisions)


def lesson_card(lesson: Lesson, similar: Sequence[str]) -> Card:
    sources = [("Source", _source(source)) for source in lesson.sources[:_SOURCES_SHOWN]]
    repeats = [("Occurrences", str(lesson.occurrences))] if lesson.occurrences > 1 else []
    facts = [*sources, *repeats, *(("Similar page", path) for path in similar)]
    return Card(f"[{lesson.type.upper()}:{lesson.category}] {lesson.id}", [lesson.text], facts)


def _source(source: Source) -> str:
    where = (source.task and f"task {source.task}", source.commit and f"commit {source.commit[:7]}")
    return ", ".join(filter(None, [f"{source.spec} {source.role}".strip(), *where]))


def render_reviewed(result: Reviewed) -> Iterator[Line]:
    if not result.commit:
        yield "Nothing was decided."
        return
    counts = {"accepted": len(result.accepted), "edited": len(result.edited), "discarded": len(result.discarded)}
    summary = ", ".join(f"{count} {action}" for action, count in counts.items() if count)
    yield f"Reviewed {counted(sum(counts.values()), 'lesson')} in commit {result.commit[:7]}: {summary}."
    yield from (f"  {path}" for path in result.pages[:_PAGES_SHOWN])
    if len(result.pages) > _PAGES_SHOWN:
        yield f"  and {len(result.pages) - _PAGES_SHOWN:,} more"
