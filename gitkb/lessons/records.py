"""Lessons and skill candidates as the Python API and --json give them.

Importing dataclasses costs nearly a Python start, so the git hooks do without this module.
"""

from collections.abc import Collection
from dataclasses import dataclass

from gitkb.lessons.model import Occurrences, category_of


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


def as_lesson(mentions: Occurrences, categories: Collection[str]) -> Lesson:
    first = mentions[0]
    sources = [Source(m.commit, m.spec, m.role, m.task, m.author, m.date) for m in mentions]
    return Lesson(first.id, first.type, category_of(mentions, categories), first.text, len(mentions), sources)


def as_lessons(by_id: dict[str, Occurrences], categories: Collection[str]) -> list[Lesson]:
    return [as_lesson(mentions, categories) for mentions in by_id.values()]
