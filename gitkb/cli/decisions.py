"""Accept, Edit or Discard, by flag or by prompt: what `review` and `mine` share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence

from gitkb.cli import prompts
from gitkb.cli.cards import Card, show_card
from gitkb.cli.editor import edit_text
from gitkb.cli.lessons import page_lines
from gitkb.cli.output import Line, Output
from gitkb.errors import GitkbError
from gitkb.lessons.actions.review import Decision, Reviewed, check_decision
from gitkb.lessons.records import Lesson, Source
from gitkb.store.project import Project
from gitkb.store.transaction import refuse_unfinished_operation
from gitkb.text.plain import counted

_EDITING_HELP = """
# Reword the lesson above. The tag sets its type and category, as in [INCIDENT:api].
# Lines that start with '#' are ignored, and an empty text cancels the edit.
"""
_SOURCES_SHOWN = 3
_CHOICES = ("Accept", "Edit", "Discard", "Skip", "Quit")


def add_decision_flags(parser: ArgumentParser) -> None:
    for flag, does in (("accept", "write their pages"), ("discard", "retire them")):
        parser.add_argument(f"--{flag}", action="append", default=[], metavar="ID,...", help=f"{does}; repeatable")
    parser.add_argument(
        "--edit", action="append", default=[], metavar="ID", help="write its page from --text; repeatable"
    )
    parser.add_argument("--text", action="append", default=[], metavar="T", help="the new wording, one for each --edit")


def given_decisions(args: Namespace, command: str) -> list[Decision]:
    if len(args.edit) != len(args.text):
        raise GitkbError("each --edit needs one --text", f"run: gitkb {command} --edit ID --text 'the new wording'")
    accepted = [Decision(id_, "accept") for id_ in _split_ids(args.accept)]
    edited = [Decision(id_, "edit", text) for id_, text in zip(args.edit, args.text, strict=True)]
    discarded = [Decision(id_, "discard") for id_ in _split_ids(args.discard)]
    return accepted + edited + discarded


def _split_ids(values: Sequence[str]) -> list[str]:
    ids = []
    for value in values:
        ids += value.replace(",", " ").split() or [value]  # An empty value is refused by name later.
    return ids


def ask_one_by_one(
    project: Project, cards: Iterable[tuple[Lesson, Card]], total: int, out: Output, start: int = 0
) -> Iterator[Decision]:
    for position, (lesson, card) in enumerate(cards, start + 1):
        show_card(card, position, total)
        yield from _ask_about(project, lesson, out)


def ask_and_save(
    project: Project,
    asking: Iterator[Decision],
    out: Output,
    *,
    command: str,
    save: Callable[[Sequence[Decision]], Reviewed | None],
) -> None:
    """Saves the decisions made so far, however the asking ends."""
    refuse_unfinished_operation(project.repo, command)
    decisions: list[Decision] = []
    try:
        decisions.extend(asking)
    except Quit:
        pass
    finally:
        try:
            out.show(save(decisions), render_reviewed)
        except GitkbError:
            out.note("Your decisions were not saved. This repeats them:", f"  gitkb {command} {_as_flags(decisions)}")
            raise


class Quit(Exception):
    """The person wants no more questions."""


def _ask_about(project: Project, lesson: Lesson, out: Output) -> list[Decision]:
    """Asks until the answer is one that can be carried out, and gives no decision for Skip."""
    wording = f"[{lesson.type.upper()}] {lesson.text}"
    while True:
        try:
            match prompts.select("What should become of it?", _CHOICES):
                case "Accept":
                    decision = Decision(lesson.id, "accept")
                case "Edit":
                    edited = _reworded_in_editor(project, wording)
                    if not edited:
                        continue
                    wording = edited  # A wording that is refused is offered again.
                    decision = Decision(lesson.id, "edit", wording)
                case "Discard":
                    decision = Decision(lesson.id, "discard")
                case "Skip":
                    return []
                case _:
                    raise Quit
            check_decision(project, decision)
            return [decision]
        except GitkbError as error:
            out.fail(error)


def _reworded_in_editor(project: Project, wording: str) -> str:
    edited = edit_text(project.repo, f"{wording}\n{_EDITING_HELP}", "LESSON.txt")
    lines = [line for line in edited.split("\n") if not line.startswith("#")]
    return " ".join(lines).strip()


def _as_flags(decisions: Sequence[Decision]) -> str:
    from shlex import quote

    flags = []
    for decision in decisions:
        flags.append(f"--{decision.action} {decision.id}")
        if decision.text:
            flags.append(f"--text={quote(decision.text)}")
    return " ".join(flags)


def lesson_card(lesson: Lesson, similar_pages: Sequence[str]) -> Card:
    facts = [("Source", _describe_source(source)) for source in lesson.sources[:_SOURCES_SHOWN]]
    if lesson.occurrences > 1:
        facts.append(("Occurrences", str(lesson.occurrences)))
    facts += [("Similar page", path) for path in similar_pages]
    return Card(f"[{lesson.type.upper()}:{lesson.category}] {lesson.id}", [lesson.text], facts)


def _describe_source(source: Source) -> str:
    parts = [f"{source.spec} {source.role}".strip()]
    if source.task:
        parts.append(f"task {source.task}")
    if source.commit:
        parts.append(f"commit {source.commit[:7]}")
    return ", ".join(filter(None, parts))


def render_reviewed(result: Reviewed | None) -> Iterator[Line]:
    if result is None or not result.commit:
        yield "Nothing was decided."
        return
    counts = {"accepted": len(result.accepted), "edited": len(result.edited), "discarded": len(result.discarded)}
    summary = ", ".join(f"{count} {action}" for action, count in counts.items() if count)
    yield f"Reviewed {counted(sum(counts.values()), 'lesson')} in commit {result.commit[:7]}: {summary}."
    yield from page_lines(result.pages)
