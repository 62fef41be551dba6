"""Check pages and skills. Exit 1 on any error; warnings pass."""

from argparse import ArgumentParser, Namespace

from gitkb.api import CommandBase
from gitkb.cli.findings import show_findings
from gitkb.cli.output import Output
from gitkb.cli.parser import comma_separated


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="only these files or folders")
    parser.add_argument("--staged", action="store_true", help="check what is staged, as the pre-commit hook does")
    parser.add_argument("--check", type=comma_separated, metavar="CSV", help="run only these checks")


def run(args: Namespace, out: Output) -> int:
    findings = CommandBase(out).lint(args.files, staged=args.staged, checks=args.check)
    return show_findings(findings, out)
