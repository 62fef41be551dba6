"""Show one page or lesson in full, with its doubts, its files and what is related to it."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from gitkb.api import CommandBase
from gitkb.cli.hits import doubt_lines, label, whereabouts
from gitkb.cli.output import Line, Output, styled
from gitkb.recall.hits import Shown


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="an id or the start of one, or a page's path")


def run(args: Namespace, out: Output) -> int:
    out.show(CommandBase(out).show(args.id), render)
    return 0


def render(shown: Shown) -> Iterator[Line]:
    yield [styled(f"{label(shown)} ", "cyan"), styled(shown.title, "bold")]
    yield styled(f"  {whereabouts(shown)}", "dim")
    if shown.occurrences > 1:
        yield f"  learned {shown.occurrences} times"
    if shown.anchors:
        yield f"  files: {', '.join(shown.anchors)}"
    yield from doubt_lines(shown.doubt_reasons)
    yield ""
    yield shown.body
    if shown.related:
        yield ""
        yield styled("Related:", "bold")
    for other in shown.related:
        yield [styled(f"  {other.id}  ", "dim"), other.title]
