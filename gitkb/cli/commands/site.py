"""Write the pages, pending lessons, wiki and skill candidates as a static web site that opens from disk."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitkb.cli.output import Line, Output, styled
from gitkb.store.project import Project
from gitkb.text.plain import counted

if TYPE_CHECKING:
    from gitkb.site.build import Built


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--out", metavar="DIR", help="where to write it (default: .gitkb/site, which git ignores)")


def run(args: Namespace, out: Output) -> int:
    from gitkb.site.build import build_site

    out.show(build_site(Project.open(reporter=out), args.out), render)
    return 0


def render(built: "Built") -> Iterator[Line]:
    counts = {
        "page": built.pages,
        "pending lesson": built.pending,
        "document": built.documents,
        "wiki page": built.wiki_pages,
        "skill candidate": built.candidates,
    }
    held = ", ".join(counted(number, noun) for noun, number in counts.items() if number) or "no lessons yet"
    yield f"Wrote the site to {built.out}: {held}." if built.written else f"{built.out} is up to date: {held}."
    if built.removed:
        yield f"Removed {counted(built.removed, 'stale page')}."
    yield ["Open ", styled(built.url, "cyan")]
