"""Show how many lessons are pending and flushed, and whether the hooks are in place."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from gitkb.cli.output import Line, Output
from gitkb.githooks.status import Status, read_status
from gitkb.store.project import Project


def configure(parser: ArgumentParser) -> None:
    """It takes no arguments."""


def run(args: Namespace, out: Output) -> int:
    out.show(read_status(Project.open(reporter=out)), render)
    return 0


def render(status: Status) -> Iterator[Line]:
    absent = [stage for stage, state in status.hooks.items() if state in ("missing", "manual")]
    hooks = "not installed" if len(absent) == len(status.hooks) else f"missing {', '.join(absent)}"
    share = status.recent_with_lessons / (status.recent_commits or 1)
    yield f"Branch            {status.branch or 'none (detached HEAD)'}"
    yield f"Pending lessons   {status.pending:,}"
    yield f"Pages             {status.pages:,}"
    yield f"Skill candidates  {status.candidates:,}"
    yield f"Recent commits    {status.recent_with_lessons} of {status.recent_commits} carry a lesson ({share:.0%})"
    yield f"Hooks             {hooks}; 'gitkb doctor' says more" if absent else "Hooks             installed"
    if status.interrupted:
        yield "A write is running or was interrupted. The next 'gitkb flush' finishes the job."
