"""Keep a wiki of outside sources, in which every claim carries a quote that is checked against a snapshot."""

from argparse import ArgumentParser, Namespace

from gitkb.cli.commands.wiki import ask, ingest, init, jobs, lint, pending
from gitkb.cli.output import Output


def configure(parser: ArgumentParser) -> None:
    modes = parser.add_subparsers(dest="mode", required=True, metavar="MODE")

    def add(name: str, summary: str) -> ArgumentParser:
        return modes.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")

    for module in (init, ingest, ask, lint, jobs, pending):
        module.configure(add)


def run(args: Namespace, out: Output) -> int:
    status: int = args.handler(args, out)
    return status
