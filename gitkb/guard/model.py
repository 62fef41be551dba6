"""What guarding deals in."""

from typing import TYPE_CHECKING, NamedTuple

from gitkb.lessons.model import Mention

if TYPE_CHECKING:
    from gitkb.store.pages import Page, PageSource


class CitedLesson(NamedTuple):
    """One occurrence of a lesson, with what a finding says of it."""

    id: str
    text: str
    author: str | None
    commit: str | None
    date: str | None
    page: str | None
    page_ids: str = ""  # All that its page holds, between spaces.


def lesson_of(found: "Mention | PageSource", page: "Page | None" = None) -> CitedLesson:
    lesson = CitedLesson(found.id, found.text, found.author, found.commit, found.date, page=None)
    if not page:
        return lesson
    return lesson._replace(text=lesson.text or page.title, page=page.path, page_ids=" ".join(page.lessons))


class Catch(NamedTuple):
    """A place where a change goes against a lesson."""

    lesson: CitedLesson
    path: str
    line: int
    guard: str | None = None  # As it is written. None for an undone fix.
    repository: str | None = None  # The library that the lesson is from.
