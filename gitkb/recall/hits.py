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
    repository: str | None = None  # The library that it is from. Its `path` is one of that repository.


@dataclass(frozen=True, kw_only=True)
class Shown(Hit):
    """One hit in full."""

    body: str  # A page's Markdown, or what the commits of a pending lesson said.
    occurrences: int
    anchors: list[str]  # As the files are named now.
    related: list[Hit]
    lessons: list[str]  # The ids of those that it holds.


def as_hit(found: Found) -> Hit:
    return Hit(**found.record())
