"""Turn the pending lessons into pages, in one commit. Your own staged and unstaged work stays as it is."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from gitkb.api import CommandBase
from gitkb.cli.lessons import candidate_summary, page_lines
from gitkb.cli.output import Line, Output
from gitkb.lessons.actions.flush import FlushResult
from gitkb.text.plain import counted


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--wave", type=int, metavar="N", help="name the wave in the commit's subject")
    parser.add_argument("--gate", metavar="CMD", help="flush only if this shell command succeeds")
    parser.add_argument("--from", dest="from_range", metavar="RANGE", help="take the lessons of a branch or range")
    parser.add_argument("--no-commit", action="store_true", help="only stage the pages; works in 'merge --no-commit'")
    parser.add_argument("--dry-run", action="store_true", help="name the pages; write nothing and run no gate")


def run(args: Namespace, out: Output) -> int:
    result = CommandBase(out).flush(
        wave=args.wave, gate=args.gate, from_range=args.from_range, commit=not args.no_commit, dry_run=args.dry_run
    )
    out.show(result, lambda _: render(result, dry_run=args.dry_run))
    return 0


def render(result: FlushResult, *, dry_run: bool = False) -> Iterator[Line]:
    what = f"{counted(result.flushed, 'lesson')} to {counted(len(result.pages), 'page')}"
    if not result.pages:
        yield "Nothing to flush."
    elif result.commit:
        yield f"Flushed {what} in commit {result.commit[:7]}:"
    elif dry_run:
        yield f"Would flush {what}:"
    else:
        yield f"Flushed {what}, staged for your commit:"
    yield from page_lines(result.pages)
    yield from candidate_summary(result.candidates)
