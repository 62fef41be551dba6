"""Speaks Gemini CLI's protocol, in which an answer reaches the model after a tool and not before it."""

from typing import Any

from gitkb.agents.events import Call, Event, Failure, Prompt, Start, Stop
from gitkb.agents.protocols.fields import Fields
from gitkb.agents.protocols.tools import finished_tool_events, shell_command


def read(fields: Fields) -> Call:
    is_heard = fields.text("hook_event_name") != "PreCompress"
    return Call(_events(fields), fields.text("session_id"), fields.text("cwd"), is_heard=is_heard)


def reply(fields: Fields, text: str) -> dict[str, Any]:
    name = fields.text("hook_event_name")
    if name == "AfterAgent":
        return {"decision": "deny", "reason": text}
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}


def _events(fields: Fields) -> list[Event]:
    match fields.text("hook_event_name"):
        case "SessionStart":
            return [Start(has_forgotten=fields.text("source") == "clear")]
        case "PreCompress" if fields.text("trigger") != "auto":  # That one fires at every turn, compressing or not.
            return [Start(has_forgotten=True)]
        case "BeforeAgent":
            return [Prompt(_persons_words(fields.text("prompt")))]
        case "AfterTool":
            return _after_tool(fields.part("tool_input"), fields.part("tool_response"))
        case "AfterAgent" if not fields.says("stop_hook_active"):
            return [Stop()]
    return []


def _persons_words(prompt: str) -> str:
    """With `-p`, what the hooks said at the start comes in front of the prompt, and each title would fit its lesson."""
    if prompt.startswith("<hook_context>"):
        return prompt.split("</hook_context>", 1)[-1].lstrip()
    return prompt


def _after_tool(arguments: Fields, response: Fields) -> list[Event]:
    output = response.text("llmContent")
    error = response.text("error") or response.part("error").text("message")
    if error:
        command = shell_command(arguments)
        return [Failure(command, f"{output}\n{error}")] if command else []
    status = None if "Exit Code:" in output else 0  # It states the status of a failed command alone.
    return finished_tool_events(arguments, output, status)
