"""List the pages, the pending lessons and those of other worktrees."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from itertools import groupby

from gitkb.cli.hits import label, state
from gitkb.cli.output import Line, Output, styled
from gitkb.recall.browse import list_entries
from gitkb.recall.model import Found
from gitkb.store.project import Project


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--type", metavar="T", help="only pattern, incident or reference; or wiki, for its pages")
    parser.add_argument("--category", metavar="C", help="only this category")
    parser.add_argument("--doubted", action="store_true", help="only what may be out of date")


def run(args: Namespace, out: Output) -> int:
    hits = list_entries(Project.open(reporter=out), kind=args.type, category=args.category)
    hits = [hit for hit in hits if hit.doubts or not args.doubted]
    out.show({"hits": [hit.record() for hit in hits]}, lambda _: render(hits) if hits else ["Nothing to list."])
    return 0


def render(hits: Sequence[Found]) -> Iterator[Line]:
    for heading, group in groupby(hits, key=lambda hit: label(hit.entry)):
        yield styled(heading, "cyan")
        for hit in group:
            notes = ", ".join(filter(None, [state(hit.entry), *hit.doubts]))
            note = styled(notes and f"  ({notes})", "yellow" if hit.doubts else "dim")
            yield [styled(f"  {hit.entry.id}  ", "dim"), hit.entry.title, note]
