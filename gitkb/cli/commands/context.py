"""Show what somebody about to touch or review something should know, as Markdown.

Paths, --diff and --text each add lessons; with none of them, every lesson is considered. --phase and --category then
narrow the choice. When nothing fits, nothing goes to stdout.
"""

from argparse import ArgumentParser, Namespace

from gitkb.cli.output import Output
from gitkb.cli.parser import positive
from gitkb.store.lookahead import looking_ahead


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="a file, FILE:LINE or a folder")
    parser.add_argument("--diff", metavar="RANGE", help="a range such as main..HEAD, or HEAD for uncommitted work")
    parser.add_argument("--text", metavar="T", help="a description of the task")
    parser.add_argument("--phase", metavar="P", help="the review's phase: specifications, design, tasks or impl")
    parser.add_argument("--category", metavar="C", help="only this category")
    parser.add_argument("--budget", type=positive, metavar="TOKENS", help="the most to print (default 2000)")


@looking_ahead()
def run(args: Namespace, out: Output) -> int:
    from gitkb.api import CommandBase
    from gitkb.recall.context import render_context

    hits = CommandBase(out).context(
        args.paths, diff=args.diff, text=args.text, phase=args.phase, category=args.category, budget=args.budget
    )
    out.show({"hits": hits}, lambda _: render_context(hits).splitlines())
    if not hits and not out.json:
        out.note("No lesson fits.")
    return 0
