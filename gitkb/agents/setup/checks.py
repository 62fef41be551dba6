"""The doctor's rule for agents' settings."""

from collections.abc import Iterator

from gitkb.agents.setup import files
from gitkb.agents.setup.hook_entries import has_bare_command
from gitkb.agents.setup.layouts import LOCAL_SETTINGS, SHARED_SETTINGS
from gitkb.store.lint import Problem, Rule
from gitkb.store.project import Project

_OUTDATED = {
    SHARED_SETTINGS: Problem(
        SHARED_SETTINGS,
        "the agent hook is that of release 0.1: it misses some events, and fails for a teammate without gitkb",
        hint="run 'gitkb agent install', and commit the result",
    ),
    LOCAL_SETTINGS: Problem(
        LOCAL_SETTINGS,
        "the agent hook is that of release 0.1: it misses some events",
        hint="run 'gitkb agent install --local'",
    ),
}


def _outdated_hook(project: Project) -> Iterator[Problem]:
    for path, problem in _OUTDATED.items():
        if has_bare_command(files.read_if_inside(project, path) or ""):
            yield problem


AGENT_RULES: list[Rule[Project]] = [Rule("agent-hook", "warning", _outdated_hook)]
