"""Speaks Codex's protocol, which is Claude Code's with no event for a failure and another answer at a stop."""

from typing import Any

from gitkb.agents.events import Call
from gitkb.agents.protocols import claude
from gitkb.agents.protocols.fields import Fields


def read(fields: Fields) -> Call:
    return claude.read(fields)


def reply(fields: Fields, text: str) -> dict[str, Any]:
    name = claude.event_name(fields)
    if name == "Stop":
        return {"decision": "block", "reason": text}
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}
