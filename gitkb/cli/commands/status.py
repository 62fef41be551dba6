"""Show what is pending and flushed, how many recent commits carry a lesson, and whether the hooks are in place."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from gitkb.cli.output import Line, Output
from gitkb.githooks.status import HookHealth, Status, read_status
from gitkb.store.project import Project


def configure(parser: ArgumentParser) -> None:
    """It takes no arguments."""


def run(args: Namespace, out: Output) -> int:
    out.show(read_status(Project.open(reporter=out)), render)
    return 0


def render(status: Status) -> Iterator[Line]:
    share = status.recent_with_lessons / (status.recent_commits or 1)
    yield f"Branch            {status.branch or 'none (detached HEAD)'}"
    yield f"Pending lessons   {status.pending:,}"
    yield f"Pages             {status.pages:,}"
    yield f"Skill candidates  {status.candidates:,}"
    yield f"Recent commits    {status.recent_with_lessons} of {status.recent_commits} carry a lesson ({share:.0%})"
    fault = _hook_fault(status.hooks)
    yield f"Hooks             {fault}; 'gitkb doctor' says more" if fault else "Hooks             installed"
    if status.recent_commits and not (status.pending or status.pages):
        yield "No lessons yet. 'gitkb mine' proposes some from the history that is already here."
    if status.interrupted:
        yield "A write is running or was interrupted. The next 'gitkb flush' finishes the job."


def _hook_fault(hooks: dict[str, HookHealth]) -> str:
    absent = [stage for stage, state in hooks.items() if state in ("missing", "manual")]
    if len(absent) == len(hooks):
        return "not installed"
    if absent:
        return f"missing {', '.join(absent)}"
    return "installed, but cannot run" if "broken" in hooks.values() else ""
