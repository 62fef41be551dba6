"""Show one page or lesson in full, with its doubts, its files and what is related to it."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from gitkb.cli.hits import doubt_lines, label, whereabouts
from gitkb.cli.output import Line, Output, styled
from gitkb.recall.browse import Shown, show
from gitkb.store.project import Project


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="an id or the start of one, or a page's path")


def run(args: Namespace, out: Output) -> int:
    out.show(show(Project.open(reporter=out), args.id), render)
    return 0


def render(shown: Shown) -> Iterator[Line]:
    yield [styled(f"{label(shown)} ", "cyan"), styled(shown.title, "bold")]
    yield styled(f"  {whereabouts(shown)}", "dim")
    if shown.occurrences > 1:
        yield f"  learned {shown.occurrences} times"
    if shown.anchors:
        yield f"  files: {', '.join(shown.anchors)}"
    yield from doubt_lines(shown)
    yield from ("", shown.body)
    if shown.related:
        yield from ("", styled("Related:", "bold"))
        yield from ([styled(f"  {hit.id}  ", "dim"), hit.title] for hit in shown.related)
