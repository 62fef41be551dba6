"""Refresh buffer.md, and show the pending lessons and the skill candidates."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from gitkb.cli.lessons import candidate_summary, lesson_lines
from gitkb.cli.output import Line, Output
from gitkb.lessons.actions.refresh import refresh_buffer
from gitkb.lessons.records import Candidate, Lesson
from gitkb.lessons.skills.candidates import as_candidates
from gitkb.lessons.state.pending import pending_lessons, report_gaps
from gitkb.store.project import Project
from gitkb.text.plain import counted


def configure(parser: ArgumentParser) -> None:
    """It takes no arguments."""


def run(args: Namespace, out: Output) -> int:
    project = Project.open(reporter=out)
    report_gaps(project)
    lessons, candidates = pending_lessons(project), as_candidates(refresh_buffer(project))
    out.show({"lessons": lessons, "candidates": candidates}, lambda _: render(lessons, candidates))
    return 0


def render(lessons: list[Lesson], candidates: list[Candidate]) -> Iterator[Line]:
    yield f"{counted(len(lessons), 'pending lesson')}:" if lessons else "No pending lessons."
    yield from lesson_lines(lessons)
    yield from candidate_summary(candidates)
