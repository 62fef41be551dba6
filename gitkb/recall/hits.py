"""The record that the command line, the Python API and MCP give for everything recalled."""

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
    words: list[str]


def as_hit(found: Found, passage: str = "") -> Hit:
    entry = found.entry
    return Hit(
        id=entry.id,
        type=entry.type,
        title=entry.title,
        text=entry.text if entry.lessons else passage or entry.text or entry.title,
        path=entry.path,
        score=round(found.score, 4),
        why=found.why,
        branch=entry.branch,
        doubts=list(found.doubts),
        category=entry.category,
        source=entry.source,
        passage=passage,
        doubt_reasons=list(found.doubts.values()),
        statement=entry.statement,
        words=list(found.words),
    )
