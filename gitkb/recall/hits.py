"""The record that the Python API, MCP and --json give for everything recalled.

Importing dataclasses costs nearly a Python start, so `search` and the agent hook get by with `Found.record`.
"""

from dataclasses import dataclass

from gitkb.recall.model import Found


@dataclass(frozen=True)
class Hit:
    id: str
    type: str
    title: str
    text: str
    path: str | None
    score: float
    why: str
    branch: str | None
    doubts: list[str]
    category: str
    source: str
    passage: str
    doubt_reasons: list[str]
    statement: str


def as_hit(found: Found) -> Hit:
    return Hit(**found.record())
