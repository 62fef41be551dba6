"""What guarding deals in."""

import re
from typing import TYPE_CHECKING, NamedTuple

from gitkb.lessons.model import Mention

if TYPE_CHECKING:
    from gitkb.store.pages import Page, PageSource

_ALLOW = r"(?i)gitkb: *allow +([\w-]+(?:[ ,]+[\w-]+)*)"
_SHORTEST_PREFIX = 5


class Lesson(NamedTuple):
    """One occurrence of a lesson, with what a finding says of it."""

    id: str
    text: str
    author: str | None
    commit: str | None
    date: str | None
    page: str | None

    def is_allowed_by(self, code: str) -> bool:
        """Tells whether this code says `gitkb: allow ID`, with the lesson's id or the start of it."""
        lists = re.findall(_ALLOW, code)
        names = [name for listed in lists for name in re.split(r"[ ,]+", listed.lower())]
        return any(len(name) >= _SHORTEST_PREFIX and self.id.lower().startswith(name) for name in names)


def lesson_of(occurrence: "Mention | PageSource", page: "Page | None" = None) -> Lesson:
    text = occurrence.text or (page.title if page else "")
    path = page.path if page else None
    return Lesson(occurrence.id, text, occurrence.author, occurrence.commit, occurrence.date, path)


class Catch(NamedTuple):
    """A place where a change goes against a lesson."""

    lesson: Lesson
    path: str
    line: int
    guard: str | None = None  # As it is written. None for an undone fix.
