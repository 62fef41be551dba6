"""Speaks GitHub Copilot's protocol. Its events have no name, and VS Code sends Claude Code's in their place."""

from typing import Any

from gitkb.agents.events import Call, Event, Failure, Prompt, Start, Stop
from gitkb.agents.protocols import claude
from gitkb.agents.protocols.fields import Fields
from gitkb.agents.protocols.outcomes import notable, outcome
from gitkb.agents.protocols.tools import file_events, shell_command


def read(fields: Fields) -> Call:
    if _is_from_vs_code(fields):
        return claude.read(fields)
    return Call(_events(fields), fields.text("sessionId", "session_id"), fields.text("cwd"))


def reply(fields: Fields, text: str) -> dict[str, Any]:
    if _is_from_vs_code(fields):
        return claude.reply_to_both(fields, text)
    if fields.has("stopReason"):
        return {"decision": "block", "reason": text}
    return {"additionalContext": text}


def _is_from_vs_code(fields: Fields) -> bool:
    return claude.event_name(fields)[:1].isupper()


def _events(fields: Fields) -> list[Event]:
    if fields.has("toolName"):
        return _tool_events(fields)
    if fields.has("stopReason"):
        return [] if fields.says("stop_hook_active") else [Stop()]
    if fields.has("prompt"):
        return [Prompt(fields.text("prompt"))]
    return [Start()] if fields.has("source") else []


def _tool_events(fields: Fields) -> list[Event]:
    arguments, result = fields.part("toolArgs"), fields.part("toolResult")
    if fields.text("toolArgs").startswith("*** Begin Patch"):  # This tool takes bare text.
        arguments = Fields({"patch": fields.text("toolArgs")})
    command = shell_command(arguments)
    if fields.has("error") or result.text("resultType") == "failure":
        return [Failure(command, fields.text("error") or result.text("textResultForLlm"))] if command else []
    if result.has("resultType", "textResultForLlm"):
        return notable(outcome(command, result.text("textResultForLlm"))) if command else []
    return file_events(arguments)
