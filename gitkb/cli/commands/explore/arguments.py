"""What the explore commands share: their parser, their argument types, and the exploration they act on."""

import os
import re
import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace, _SubParsersAction
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from gitkb.cli.output import Output
from gitkb.cli.parser import CommandParser, positive
from gitkb.text.plain import decode

if TYPE_CHECKING:
    from gitkb.explore.workspace.exploration import Exploration

Commands: TypeAlias = "_SubParsersAction[ExploreParser]"
Action = Callable[[Namespace, Output], int | None]

_MAX_SECONDS = 7 * 86_400
_MAX_STDIN_BYTES = 4 << 20


class ExploreParser(CommandParser):
    takes_command = False

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """Takes all after `--` as it stands. argparse would drop a second `--`, as in `cargo test -- --nocapture`."""
        if not self.takes_command:
            return super().parse_known_args(args, namespace)
        split = args.index("--") if "--" in args else len(args)
        parsed, unknown = super().parse_known_args(args[:split], namespace)
        parsed.command = args[split + 1 :]
        if not parsed.command:
            self.error("give the command to run after '--'")
        return parsed, unknown


def add_command(commands: Commands, name: str, act: Action, *, picks: bool = True) -> ExploreParser:
    """The first line of the function's docstring is the summary, and the whole of it the description."""
    description = "\n".join(line.strip() for line in (act.__doc__ or "").strip().split("\n"))
    summary = description.partition("\n")[0].rstrip(".")
    parser = commands.add_parser(name, help=summary[:1].lower() + summary[1:], description=description)
    parser.set_defaults(act=act)
    if picks:
        parser.add_argument("--name", default=SUPPRESS, help="the exploration to act on (default: the latest)")
    return parser


def add_category(parser: ArgumentParser) -> None:
    parser.add_argument("--cat", type=positive, metavar="N", help="the category (default: the sandbox's own)")


def exploration_of(args: Namespace, out: Output) -> "Exploration":
    from gitkb.explore.workspace.exploration import find_exploration

    return find_exploration(getattr(args, "name", None), reporter=out)


def shown(exploration: "Exploration", path: str) -> str:
    """A path that can be opened from where the user stands, which may be a sandbox."""
    root = exploration.project.root
    return path if os.path.exists(os.curdir) and os.path.samefile(os.curdir, root) else str(root / path)


def cited(numbers: list[int]) -> str:
    return ", ".join(f"#{number:04d}" for number in numbers)


def ticket_number(text: str) -> int:
    if not re.fullmatch("#?[0-9]{1,4}", text):
        raise ArgumentTypeError(f"'{text}' is not a ticket number such as 7 or 0007")
    return int(text.lstrip("#"))


def seconds(text: str) -> float:
    if not re.fullmatch(r"[0-9]{1,7}(\.[0-9]+)?", text) or not 0 < float(text) <= _MAX_SECONDS:
        raise ArgumentTypeError(f"'{text}' is not a number of seconds above 0 and up to {_MAX_SECONDS:,}")
    return float(text)


def long_text(text: str) -> str:
    """`-` stands for standard input."""
    if text != "-":
        return text
    data = sys.stdin.buffer.read(_MAX_STDIN_BYTES + 1)
    if len(data) > _MAX_STDIN_BYTES:
        raise ArgumentTypeError(f"standard input is over the limit of {_MAX_STDIN_BYTES >> 20} MiB")
    given = decode(data)
    if not given.strip():
        raise ArgumentTypeError("standard input is empty, or another option has read it")
    return given
