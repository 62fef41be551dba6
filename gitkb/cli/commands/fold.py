"""Join pages into the first, in one commit. It gains their lessons, and any text of theirs that it lacks."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from gitkb.api import CommandBase
from gitkb.cli.output import Line, Output
from gitkb.lessons.actions.fold import Folded
from gitkb.text.plain import counted


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("first", metavar="PAGE", help="the page to keep: its path, its stem or a lesson's id")
    parser.add_argument("others", nargs="+", metavar="PAGE", help="the pages to fold into it")


def run(args: Namespace, out: Output) -> int:
    out.show(CommandBase(out).fold(args.first, args.others), render)
    return 0


def render(result: Folded) -> Iterator[Line]:
    yield f"Folded {counted(len(result.removed), 'page')} into {result.page} in commit {result.commit[:7]}:"
    yield from (f"  removed  {path}" for path in result.removed)
    yield from (f"  relinked {path}" for path in result.relinked)
