"""Accept, edit or discard each pending lesson. The decisions become one commit; Ctrl-C keeps those already made."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from gitkb.cli import prompts
from gitkb.cli.cards import Card, card_lines, show_card
from gitkb.cli.editor import edit_text
from gitkb.cli.output import Line, Output
from gitkb.errors import GitkbError
from gitkb.lessons.model import Lesson, Source
from gitkb.lessons.review import Decision, Reviewed, lessons_to_review, read_rewording, review, with_similar_pages
from gitkb.lessons.wording import refuse_secret
from gitkb.store.project import Project
from gitkb.store.transaction import refuse_unfinished_operation
from gitkb.text.plain import counted

_NOTHING = ("No auto-accumulated knowledge to review.", "To write a page yourself, run 'gitkb add'.")
_EDITING_HELP = """
# Reword the lesson above. The tag sets its type and category, as in [INCIDENT:api].
# Lines that start with '#' are ignored, and an empty text cancels the edit.
"""
_LISTED, _SOURCES_SHOWN = 200, 3


def configure(parser: ArgumentParser) -> None:
    for flag, does in (("accept", "write its page"), ("discard", "retire it"), ("edit", "write its page from --text")):
        parser.add_argument(f"--{flag}", action="append", default=[], metavar="ID", help=f"{does}; repeatable")
    parser.add_argument("--text", action="append", default=[], metavar="T", help="the new wording, one for each --edit")


def run(args: Namespace, out: Output) -> int:
    project = Project.open(reporter=out)
    if decisions := _given_decisions(args):
        out.show(review(project, decisions), render)
    elif (lessons := lessons_to_review(project)) and out.interactive:
        _review_each(project, lessons, out)
    else:
        out.show({"lessons": lessons}, lambda _: _listing(project, lessons))
    return 0


def _given_decisions(args: Namespace) -> list[Decision]:
    if len(args.edit) != len(args.text):
        raise GitkbError("each --edit needs one --text", hint="run: gitkb review --edit ID --text 'the new wording'")
    return [
        *(Decision(id_, "accept") for id_ in args.accept),
        *(Decision(id_, "edit", text) for id_, text in zip(args.edit, args.text, strict=True)),
        *(Decision(id_, "discard") for id_ in args.discard),
    ]


def _review_each(project: Project, lessons: Sequence[Lesson], out: Output) -> None:
    refuse_unfinished_operation(project.repo, "review")
    decisions: list[Decision] = []
    try:
        for position, (lesson, similar) in enumerate(with_similar_pages(project, lessons), 1):
            show_card(_card(lesson, similar), position, len(lessons))
            decisions += _decide(project, lesson, out)
    except _Quit:
        pass
    finally:
        _apply(project, decisions, out)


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


def _apply(project: Project, decisions: Sequence[Decision], out: Output) -> None:
    try:
        out.show(review(project, decisions, skip_settled=True), render)
    except GitkbError:
        out.note("Your decisions were not saved. This repeats them:", f"  gitkb review {_as_flags(decisions)}")
        raise


def _as_flags(decisions: Sequence[Decision]) -> str:
    from shlex import quote

    return " ".join(f"--{d.action} {d.id}" + (f" --text={quote(d.text)}" if d.text else "") for d in decisions)


def _card(lesson: Lesson, similar: Sequence[str]) -> Card:
    sources = [("Source", _source(source)) for source in lesson.sources[:_SOURCES_SHOWN]]
    repeats = [("Occurrences", str(lesson.occurrences))] if lesson.occurrences > 1 else []
    facts = [*sources, *repeats, *(("Similar page", path) for path in similar)]
    return Card(f"[{lesson.type.upper()}:{lesson.category}] {lesson.id}", [lesson.text], facts)


def _source(source: Source) -> str:
    where = (source.task and f"task {source.task}", source.commit and f"commit {source.commit[:7]}")
    return ", ".join(filter(None, [f"{source.spec} {source.role}".strip(), *where]))


def _listing(project: Project, lessons: Sequence[Lesson]) -> Iterator[Line]:
    if not lessons:
        yield from _NOTHING
        return
    for lesson, similar in with_similar_pages(project, lessons[:_LISTED]):
        yield from card_lines(_card(lesson, similar))
    shown = f", the first {_LISTED} shown" if len(lessons) > _LISTED else ""
    yield f"{counted(len(lessons), 'pending lesson')}{shown}."
    yield "Decide with: gitkb review --accept ID, --discard ID, or --edit ID --text T"


def render(result: Reviewed) -> Iterator[Line]:
    if not result.commit:
        yield "Nothing was decided."
        return
    counts = {"accepted": len(result.accepted), "edited": len(result.edited), "discarded": len(result.discarded)}
    summary = ", ".join(f"{count} {action}" for action, count in counts.items() if count)
    yield f"Reviewed {counted(sum(counts.values()), 'lesson')} in commit {result.commit[:7]}: {summary}."
    yield from (f"  {path}" for path in result.pages)
