"""Exit 1 if a range holds lessons that no page settles. Run it on pull requests where the forge squashes."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from gitkb.api import CommandBase
from gitkb.cli.lessons import lesson_lines
from gitkb.cli.output import Line, Output
from gitkb.lessons.records import Lesson
from gitkb.text.plain import counted


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("range", metavar="RANGE", help="the commits to check, such as origin/main..HEAD")


def run(args: Namespace, out: Output) -> int:
    lessons = CommandBase(out).check(args.range)
    out.show({"lessons": lessons}, lambda _: render(lessons, args.range))
    return int(bool(lessons))


def render(lessons: list[Lesson], revision_range: str) -> Iterator[Line]:
    if not lessons:
        yield f"No pending lessons in {revision_range}."
        return
    yield f"{counted(len(lessons), 'pending lesson')} in {revision_range}:"
    yield from lesson_lines(lessons)
    yield "A squash could lose them. Run 'gitkb flush' on the branch."
