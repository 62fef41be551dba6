"""Run an exploratory verification of a pull request. Workers find the bugs; these commands keep the rules."""

from argparse import ArgumentParser, Namespace

from gitkb.cli.commands.explore import evidence, loop, pr, tickets
from gitkb.cli.commands.explore.arguments import ExploreParser
from gitkb.cli.output import Output


def configure(parser: ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND", title="commands", parser_class=ExploreParser)
    for group in (loop, tickets, evidence, pr):
        group.configure(commands)


def run(args: Namespace, out: Output) -> int:
    status: int | None = args.act(args, out)
    return status or 0
