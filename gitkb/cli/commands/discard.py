"""Retire lessons for good, pending or flushed. A page goes when its last lesson does."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from gitkb.api import CommandBase
from gitkb.cli.output import Line, Output
from gitkb.lessons.actions.discard import Discarded
from gitkb.text.plain import counted


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="a lesson's id, or a page for all that it holds")
    parser.add_argument("--reason", metavar="TEXT", help="why; kept in the discard file")


def run(args: Namespace, out: Output) -> int:
    out.show(CommandBase(out).discard(args.ids, reason=args.reason), render)
    return 0


def render(result: Discarded) -> Iterator[Line]:
    if not result.commit:
        yield "Already discarded."
        return
    yield f"Discarded {counted(len(result.discarded), 'lesson')} in commit {result.commit[:7]}; 'git revert' undoes it."
    yield from (f"  removed {path}" for path in result.removed)
    yield from (f"  edited  {path}" for path in result.edited)
