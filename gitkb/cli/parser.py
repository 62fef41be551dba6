"""Builds the argument parsers."""

import os
from argparse import REMAINDER, SUPPRESS, ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from importlib import import_module
from types import ModuleType
from typing import Any

from gitkb.cli.summaries import COMMANDS, SUMMARIES
from gitkb.version import __version__


class CommandParser(ArgumentParser):
    """Takes --json, as do the parsers of its subcommands. A shortened flag is refused: a later one could clash."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"formatter_class": _formatter, "allow_abbrev": False, **options})
        self.add_argument("--json", action="store_true", default=SUPPRESS, help="print one JSON object")


def top_parser() -> ArgumentParser:
    groups = []
    for title, commands in COMMANDS.items():
        rows = [f"  {name:<12}{summary}" for name, summary in commands.items()]
        groups.append("\n".join([f"{title}:", *rows]))
    parser = ArgumentParser(
        prog="gitkb",
        usage="gitkb [-C DIR] COMMAND [ARGUMENTS] [--json]",
        description="Tag a commit with 'Knowledge: [PATTERN] what you learned', and gitkb does the rest.",
        epilog="\n\n".join([*groups, "'gitkb COMMAND --help' explains one command."]),
        formatter_class=_formatter,
        allow_abbrev=False,
    )
    add_global_options(parser)
    parser.add_argument("words", nargs=REMAINDER, help=SUPPRESS)
    return parser


def add_global_options(parser: ArgumentParser) -> None:
    parser.add_argument("-C", dest="folders", action="append", default=[], metavar="DIR", help="run as if in DIR")
    parser.add_argument("--version", action="version", version=f"gitkb {__version__}")


def load_command(name: str) -> tuple[ModuleType, ArgumentParser]:
    module = import_module(f"gitkb.cli.commands.{name}")
    parser = CommandParser(prog=f"gitkb {name}", description=module.__doc__)
    module.configure(parser)
    return module, parser


def unknown_command(name: str) -> str:
    from difflib import get_close_matches

    close = get_close_matches(name, SUMMARIES, 1)
    advice = f"did you mean '{close[0]}'?" if close else "see 'gitkb --help'"
    return f"'{name}' is not a command; {advice}"


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def comma_separated(text: str) -> list[str]:
    return text.split(",")


def _formatter(prog: str) -> RawDescriptionHelpFormatter:
    """Given no width, argparse imports shutil on every run to find one."""
    columns = os.get_terminal_size(1).columns if os.isatty(1) else 0
    return RawDescriptionHelpFormatter(prog, width=min(columns or 100, 120) - 2)
