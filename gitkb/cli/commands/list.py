"""List the pages, the pending lessons and those of other worktrees."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from itertools import groupby

from gitkb.api import CommandBase
from gitkb.cli.hits import label, state
from gitkb.cli.output import Line, Output, styled
from gitkb.recall.hits import Hit


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--type", metavar="T", help="only pattern, incident or reference; or document or wiki")
    parser.add_argument("--category", metavar="C", help="only this category")
    parser.add_argument("--doubted", action="store_true", help="only what may be out of date")


def run(args: Namespace, out: Output) -> int:
    hits = CommandBase(out).list(type=args.type, category=args.category, doubted=args.doubted)
    out.show({"hits": hits}, lambda _: render(hits))
    return 0


def render(hits: Sequence[Hit]) -> Iterator[Line]:
    if not hits:
        yield "Nothing to list."
    for heading, group in groupby(hits, key=label):
        yield styled(heading, "cyan")
        for hit in group:
            notes = ", ".join(filter(None, [state(hit), *hit.doubts]))
            colour = "yellow" if hit.doubts else "dim"
            note = styled(f"  ({notes})", colour) if notes else ""
            yield [styled(f"  {hit.id}  ", "dim"), hit.title, note]
