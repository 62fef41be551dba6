"""Speaks to the plugin that gitkb gives OpenCode, which has no hooks that run a command."""

from typing import Any

from gitkb.agents.events import Call, Event, Prompt, Start
from gitkb.agents.protocols.fields import Fields
from gitkb.agents.protocols.tools import finished_tool_events


def read(fields: Fields) -> Call:
    is_heard = fields.text("hook_event_name") != "session.compacted"
    return Call(_events(fields), fields.text("sessionID"), fields.text("cwd"), is_heard=is_heard)


def reply(fields: Fields, text: str) -> dict[str, Any]:
    return {"context": text}


def _events(fields: Fields) -> list[Event]:
    match fields.text("hook_event_name"):
        case "session.compacted":
            return [Start(has_forgotten=True)]
        case "chat.message":
            start: list[Event] = [Start()] if fields.says("isFirst") else []
            return [*start, Prompt(fields.text("prompt"))]
        case "tool.execute.after":
            return finished_tool_events(fields.part("args"), fields.text("output"), fields.number("exit"))
    return []
