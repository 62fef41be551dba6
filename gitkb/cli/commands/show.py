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
    shown = show(Project.open(reporter=out), args.id)
    out.show(shown.record(), lambda _: render(shown))
    return 0


def render(shown: Shown) -> Iterator[Line]:
    entry = shown.found.entry
    yield [styled(f"{label(entry)} ", "cyan"), styled(entry.title, "bold")]
    yield styled(f"  {whereabouts(entry)}", "dim")
    if entry.occurrences > 1:
        yield f"  learned {entry.occurrences} times"
    if shown.anchors:
        yield f"  files: {', '.join(shown.anchors)}"
    yield from doubt_lines(shown.found)
    yield from ("", shown.body)
    if shown.related:
        yield from ("", styled("Related:", "bold"))
        yield from ([styled(f"  {other.entry.id}  ", "dim"), other.entry.title] for other in shown.related)
