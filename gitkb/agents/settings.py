"""The `[agent]` table of the config."""

from typing import NamedTuple

from gitkb.store.project import Project

MAX_WAIT_SECONDS = 8


class AgentSettings(NamedTuple):
    ask_for_lessons: bool = True
    capture_reports: bool = False
    wait_seconds: float = 0.8  # For the index to catch up, before the hook answers from what it has.


def agent_settings(project: Project) -> AgentSettings:
    settings = project.config.section("agent", AgentSettings)
    if not 0 <= settings.wait_seconds <= MAX_WAIT_SECONDS:
        raise project.config.file.error("agent.wait_seconds", f"must be from 0 to {MAX_WAIT_SECONDS}")
    return settings
