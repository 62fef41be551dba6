"""Speaks Claude Code's protocol. VS Code and Copilot run these hooks too, with some fields in camel case."""

from typing import Any

from gitkb.agents.events import Call, Command, Event, Failure, Prompt, Report, Start, Stop
from gitkb.agents.protocols.fields import Fields
from gitkb.agents.protocols.outcomes import notable, outcome
from gitkb.agents.protocols.tools import file_events, shell_command

_PERSONS_SOURCES = ("", "user", "sdk")  # Any other turn is a wake-up or a notice that the agent made itself.


def read(fields: Fields) -> Call:
    session, cwd = fields.text("session_id", "sessionId"), fields.text("cwd")
    return Call(_events(fields), session, cwd, fields.text("agent_id"), own_reply=_pass_cwd_to_server(fields))


def reply(fields: Fields, text: str) -> dict[str, Any]:
    if fields.has("timestamp"):  # Only VS Code and Copilot send one.
        return reply_to_both(fields, text)
    # At a stop too: Claude Code would show a `decision` as an error, and give the model its reason twice.
    return {"hookSpecificOutput": {"hookEventName": event_name(fields), "additionalContext": text}}


def reply_to_both(fields: Fields, text: str) -> dict[str, Any]:
    """Answers at the top level, where Copilot looks, and nested, where VS Code does."""
    name = event_name(fields)
    said = {"decision": "block", "reason": text} if name == "Stop" else {"additionalContext": text}
    return {**said, "hookSpecificOutput": {"hookEventName": name, **said}}


def event_name(fields: Fields) -> str:
    return fields.text("hook_event_name", "hookEventName")


def _events(fields: Fields) -> list[Event]:
    arguments = fields.part("tool_input")
    command = shell_command(arguments)
    match event_name(fields):
        case "SessionStart":
            return [Start(has_forgotten=fields.text("source") in ("clear", "compact"))]
        case "UserPromptSubmit" if fields.text("source") in _PERSONS_SOURCES:
            return [Prompt(fields.text("prompt"))]
        case "PreToolUse" if not fields.text("tool_name").startswith("mcp_"):
            return file_events(arguments)
        case "PostToolUse" if command:
            return notable(_outcome(fields, command))
        case "PostToolUseFailure" if not fields.says("is_interrupt"):
            return [Failure(command, fields.text("error"))]
        case "Stop" if not fields.says("stop_hook_active"):
            return [Stop()]
        case "SubagentStop":
            return [Report(fields.text("last_assistant_message"), fields.text("agent_type"))]
    return []


def _pass_cwd_to_server(fields: Fields) -> dict[str, Any] | None:
    """The MCP server stays where the session began, so a call from another worktree must name it."""
    if event_name(fields) != "PreToolUse" or not fields.text("tool_name").startswith("mcp__gitkb-knowledge__"):
        return None
    from gitkb.agents.worktrees import is_in_linked_worktree

    arguments, cwd = fields.part("tool_input"), fields.text("cwd")
    if arguments.text("cwd") or not is_in_linked_worktree(cwd):
        return None
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": arguments.plus(cwd=cwd)}}


def _outcome(fields: Fields, command: str) -> Command | Failure:
    """Claude Code has another event for a failure. The others have only this one, and give the output as text."""
    response = fields.part("tool_response")
    if response.has("stdout"):
        output = f"{response.text('stdout')}\n{response.text('stderr')}"
        return outcome(command, output, response.number("exit_code") or 0)
    output = fields.text("tool_response") or fields.part("tool_result").text("text_result_for_llm")
    return outcome(command, output)
