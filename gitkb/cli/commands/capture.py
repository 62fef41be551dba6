"""Commit the lessons in an agent's report, or in any text with tag lines, as one empty commit."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from gitkb.api import CommandBase
from gitkb.cli.lessons import lesson_lines
from gitkb.cli.output import Line, Output
from gitkb.lessons.actions.capture import MAX_REPORT_BYTES, Captured
from gitkb.store.files import read_limited
from gitkb.text.plain import counted


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default="-", metavar="FILE", help="the report (default: stdin)")
    parser.add_argument("--spec", help="the spec, for lessons whose report names none")
    parser.add_argument("--role", help="the role, likewise")
    parser.add_argument("--task", help="the task, likewise")


def run(args: Namespace, out: Output) -> int:
    base = CommandBase(out)
    data = _read_stdin(out) if args.file == "-" else read_limited(Path(args.file), MAX_REPORT_BYTES)
    out.show(base.capture(data, spec=args.spec, role=args.role, task=args.task), render)
    return 0


def _read_stdin(out: Output) -> bytes:
    if sys.stdin.isatty():
        out.note("Paste the report, then press Ctrl-D.")
    return sys.stdin.buffer.read(MAX_REPORT_BYTES + 1)  # One byte more shows that a report is too large.


def render(result: Captured) -> Iterator[Line]:
    if result.commit:
        yield f"Captured {counted(len(result.lessons), 'lesson')} in commit {result.commit[:7]}:"
        yield from lesson_lines(result.lessons)
    if result.already_captured:
        yield f"Skipped {counted(result.already_captured, 'lesson')} already captured from the same source."
    elif not result.commit:
        yield "No lesson in the report; nothing was committed."
