"""Speaks Cursor's protocol, in which an answer reaches the model only at the start and after a tool."""

from typing import Any

from gitkb.agents.events import Call, Event, Failure, Prompt, Report, Start, Stop
from gitkb.agents.protocols.fields import Fields
from gitkb.agents.protocols.tools import finished_tool_events, shell_command

_HEARD = ("sessionStart", "postToolUse", "stop")


def read(fields: Fields) -> Call:
    roots = [root for root in fields.values("workspace_roots") if isinstance(root, str)]
    cwd = fields.text("cwd") or next(iter(roots), "")
    session = fields.text("conversation_id", "session_id")
    return Call(_events(fields), session, cwd, is_heard=fields.text("hook_event_name") in _HEARD)


def reply(fields: Fields, text: str) -> dict[str, Any]:
    key = "followup_message" if fields.text("hook_event_name") == "stop" else "additional_context"
    return {key: text}


def _events(fields: Fields) -> list[Event]:
    arguments = fields.part("tool_input")
    match fields.text("hook_event_name"):
        case "sessionStart":
            return [Start()]
        case "preCompact":
            return [Start(has_forgotten=True)]
        case "beforeSubmitPrompt":
            return [Prompt(fields.text("prompt"))]
        case "postToolUse":
            result = fields.part("tool_output")
            output = f"{result.text('output', 'stdout')}\n{result.text('stderr')}"
            return finished_tool_events(arguments, output, result.number("exitCode"))
        case "postToolUseFailure" if not fields.says("is_interrupt"):
            return [Failure(shell_command(arguments), fields.text("error_message"))]
        case "stop" if fields.text("status") in ("", "completed") and not fields.number("loop_count"):
            return [Stop()]
        case "subagentStop":
            return [Report(fields.text("summary"), fields.text("subagent_type"))]
    return []
