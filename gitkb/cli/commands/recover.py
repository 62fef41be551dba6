"""List the lessons that only the reflog or the journal still holds, and commit them again if asked."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from gitkb.api import CommandBase
from gitkb.cli.lessons import lesson_lines
from gitkb.cli.output import Line, Output
from gitkb.lessons.actions.recover import Recovered
from gitkb.text.plain import counted


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="only these lessons")
    parser.add_argument("--apply", action="store_true", help="commit them again, in an empty commit")


def run(args: Namespace, out: Output) -> int:
    out.show(CommandBase(out).recover(args.ids, apply=args.apply), render)
    return 0


def render(result: Recovered) -> Iterator[Line]:
    if not result.lessons:
        yield "No lost lessons."
    elif result.commit:
        yield f"Recovered {counted(len(result.lessons), 'lesson')} in commit {result.commit[:7]}:"
        yield from lesson_lines(result.lessons)
    else:
        yield f"{counted(len(result.lessons), 'lost lesson')}:"
        yield from lesson_lines(result.lessons)
        yield "'gitkb recover --apply [ID...]' makes them pending again."
