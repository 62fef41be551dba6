"""Speaks Claude Code's protocol. VS Code and Copilot run these hooks too, with some fields in camel case."""

from typing import Any

from gitkb.agents.events import Call, Command, Event, Failure, Prompt, Report, Start, Stop
from gitkb.agents.protocols.fields import Fields
from gitkb.agents.protocols.tools import file_events, shell_command

_MACHINE_SOURCES = ("system", "loop_wakeup", "schedule_wakeup", "poll_event")


def read(fields: Fields) -> Call:
    return Call(_events(fields), fields.text("session_id", "sessionId"), fields.text("cwd"), fields.text("agent_id"))


def reply(fields: Fields, text: str) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": event_name(fields), "additionalContext": text}}


def event_name(fields: Fields) -> str:
    return fields.text("hook_event_name", "hookEventName")


def _events(fields: Fields) -> list[Event]:
    arguments = fields.part("tool_input")
    command = shell_command(arguments)
    match event_name(fields):
        case "SessionStart":
            return [Start(has_forgotten=fields.text("source") in ("clear", "compact"))]
        case "UserPromptSubmit" if fields.text("source") not in _MACHINE_SOURCES:
            return [Prompt(fields.text("prompt"))]
        case "PreToolUse":
            return file_events(arguments)
        case "PostToolUse" if command:
            return [Command(command)]
        case "PostToolUseFailure" if not fields.says("is_interrupt"):
            return [Failure(command, fields.text("error"))]
        case "Stop" if not fields.says("stop_hook_active"):
            return [Stop()]
        case "SubagentStop":
            return [Report(fields.text("last_assistant_message"), fields.text("agent_type"))]
    return []
