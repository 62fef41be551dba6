"""Speaks Codex's protocol, which is Claude Code's without an event for a failure."""

from gitkb.agents.protocols.claude import read, reply

__all__ = ["read", "reply"]
