"""Refresh buffer.md, and show the pending lessons and the skill candidates."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from gitkb.api import CommandBase
from gitkb.cli.lessons import candidate_summary, lesson_lines
from gitkb.cli.output import Line, Output
from gitkb.lessons.records import Buffer
from gitkb.text.plain import counted


def configure(parser: ArgumentParser) -> None:
    """It takes no arguments."""


def run(args: Namespace, out: Output) -> int:
    out.show(CommandBase(out).buffer(), render)
    return 0


def render(buffer: Buffer) -> Iterator[Line]:
    yield f"{counted(len(buffer.lessons), 'pending lesson')}:" if buffer.lessons else "No pending lessons."
    yield from lesson_lines(buffer.lessons)
    yield from candidate_summary(buffer.candidates)
