"""List the pages, the pending lessons and those of other worktrees."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from itertools import groupby

from gitkb.cli.hits import label
from gitkb.cli.output import Line, Output, styled
from gitkb.recall.browse import list_entries
from gitkb.recall.hits import Hit
from gitkb.store.project import Project


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--type", metavar="T", help="only pattern, incident or reference; or wiki, for its pages")
    parser.add_argument("--category", metavar="C", help="only this category")
    parser.add_argument("--doubted", action="store_true", help="only what may be out of date")


def run(args: Namespace, out: Output) -> int:
    hits = list_entries(Project.open(reporter=out), kind=args.type, category=args.category)
    hits = [hit for hit in hits if hit.doubts or not args.doubted]
    out.show({"hits": hits}, lambda _: render(hits))
    return 0


def render(hits: Sequence[Hit]) -> Iterator[Line]:
    if not hits:
        yield "Nothing to list."
    for heading, group in groupby(hits, key=label):
        yield styled(heading, "cyan")
        for hit in group:
            notes = [f"on branch {hit.branch}" if hit.branch else "" if hit.path else "pending", *hit.doubts]
            note = f"  ({', '.join(filter(None, notes))})" if any(notes) else ""
            yield [styled(f"  {hit.id}  ", "dim"), hit.title, styled(note, "yellow" if hit.doubts else "dim")]
