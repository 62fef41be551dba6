"""Commits the lessons in a subagent's closing report, if the config asks for that."""

from gitkb.agents.events import Report
from gitkb.agents.settings import agent_settings
from gitkb.agents.turn import Turn


def on_report(turn: Turn, report: Report) -> None:
    if agent_settings(turn.project).capture_reports:
        from gitkb.lessons.actions.capture import capture

        capture(turn.project, report.text, role=report.role or None)
