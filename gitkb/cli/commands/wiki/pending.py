"""`wiki pending` and `wiki decline`."""

from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitkb.cli.commands.wiki import common
from gitkb.cli.output import Line, Output, styled
from gitkb.text.plain import counted

if TYPE_CHECKING:
    from gitkb.wiki.modes.pending import Pending


def configure(add: common.AddMode) -> None:
    parser = add("pending", "list the sources that wait for --claims, and the URLs that wait for approval")
    parser.set_defaults(handler=run_pending)

    parser = add("decline", "turn down URLs that wait for approval")
    parser.add_argument("urls", nargs="+", metavar="URL", help="one that 'gitkb wiki pending' lists")
    parser.set_defaults(handler=run_decline)


def run_pending(args: Namespace, out: Output) -> int:
    from gitkb.wiki.modes.pending import pending

    out.show(pending(common.open_vault(out)), _pending_lines)
    return 0


def run_decline(args: Namespace, out: Output) -> int:
    from gitkb.wiki.modes.pending import decline_urls

    result = decline_urls(common.open_vault(out), args.urls)
    out.show(result, lambda _: [f"declined {url}" for url in result.declined])
    return 0


def _pending_lines(result: "Pending") -> Iterator[Line]:
    for source in result.sources:
        gone = f" ({counted(len(source.gone), 'claim')} gone)" if source.gone else ""
        yield f"{source.state:8} {source.raw}{gone}"
    if result.sources:
        yield styled("To judge one, run 'gitkb wiki ingest RAW --claims FILE'.", "dim")
    for waiting in result.urls:
        yield f"waiting  {waiting.url}"
    if result.urls:
        yield styled("Take one with 'gitkb wiki ingest URL', or turn it down with 'gitkb wiki decline URL'.", "dim")
    if not result.sources and not result.urls:
        yield "Every source is judged, and nothing waits for approval."
