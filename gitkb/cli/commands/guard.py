"""Check whether a change undoes a lesson's fix (a warning) or matches a lesson's guard (an error, with exit 1)."""

from argparse import ArgumentParser, Namespace

from gitkb.api import CommandBase
from gitkb.cli.findings import show_findings
from gitkb.cli.output import Output
from gitkb.guard.formats import FORMATS
from gitkb.store.lint import has_errors


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "range", nargs="?", metavar="RANGE", help="a range such as origin/main..HEAD, or one commit (default: staged)"
    )
    parser.add_argument("--all", action="store_true", help="check every tracked file")
    parser.add_argument("--strict", action="store_true", help="exit 1 on a warning too")
    parser.add_argument("--format", choices=["text", *FORMATS], default="text", help="how to print the findings")


def run(args: Namespace, out: Output) -> int:
    findings = CommandBase(out).guard(args.range, all=args.all)
    if args.format in FORMATS and not out.json:
        print(FORMATS[args.format](findings), end="")
    else:
        show_findings(findings, out)
    if not findings and not out.json:
        checked = "the tracked files" if args.all else args.range or "the staged change"
        out.note(f"No recorded mistake in {checked}.")
    return int(bool(findings) if args.strict else has_errors(findings))
