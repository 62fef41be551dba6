"""Lessons and skill candidates as the Python API and --json give them.

Secrets are redacted as a record is made, so no face has to.
Importing dataclasses costs nearly a Python start, so the git hooks do without this module.
"""

from collections.abc import Collection
from dataclasses import dataclass

from gitkb.lessons.model import Mention, Occurrences, category_of
from gitkb.text.secrets import redact, redact_label


@dataclass(frozen=True)
class Source:
    commit: str | None
    spec: str
    role: str
    task: str | None
    author: str | None
    date: str | None


@dataclass(frozen=True)
class Lesson:
    id: str
    type: str
    category: str
    text: str
    occurrences: int
    sources: list[Source]


@dataclass(frozen=True)
class Wording:
    id: str
    text: str


@dataclass(frozen=True)
class Candidate:
    name: str
    category: str
    occurrences: int
    specs: list[str]
    lessons: list[Wording]
    conflict: bool


@dataclass(frozen=True)
class Buffer:
    lessons: list[Lesson]
    candidates: list[Candidate]


def as_lesson(mentions: Occurrences, categories: Collection[str]) -> Lesson:
    first = mentions[0]
    category = category_of(mentions, categories)
    sources = [_as_source(mention) for mention in mentions]
    return Lesson(first.id, first.type, category, redact(first.text), len(mentions), sources)


def _as_source(mention: Mention) -> Source:
    return Source(
        commit=mention.commit,
        spec=redact_label(mention.spec),
        role=redact_label(mention.role),
        task=mention.task and redact_label(mention.task),
        author=mention.author and redact_label(mention.author),
        date=mention.date,
    )


def as_lessons(by_id: dict[str, Occurrences], categories: Collection[str]) -> list[Lesson]:
    return [as_lesson(mentions, categories) for mentions in by_id.values()]
