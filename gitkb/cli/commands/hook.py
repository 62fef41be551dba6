"""Do the work of one git hook, for hook managers such as husky. It exits 1 only for a finding."""

from argparse import ArgumentParser, Namespace

from gitkb.cli.output import Output
from gitkb.cli.shim import run_hook
from gitkb.githooks.stages import STAGES


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("stage", choices=STAGES, metavar="STAGE", help=", ".join(STAGES))
    parser.add_argument("arguments", nargs="*", metavar="ARG", help="what git gave the hook")


def run(args: Namespace, out: Output) -> int:
    return int(not run_hook(args.stage, args.arguments, out))
