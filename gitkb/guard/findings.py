"""Puts a catch into words."""

from dataclasses import dataclass

from gitkb.guard.model import Catch
from gitkb.store.lint import Finding
from gitkb.text.plain import one_line, shorten
from gitkb.text.secrets import redact

_MAX_QUOTED_LENGTH = 300


@dataclass(frozen=True, kw_only=True)
class GuardFinding(Finding):
    """A `Finding` whose check is `undoes-fix` or `guard`, with the lesson behind it."""

    lesson: str  # Its id.
    commit: str | None  # The commit that recorded it; None for a page written by hand.
    author: str | None
    text: str
    repository: str | None = None  # The library that the lesson is from.


def finding_of(catch: Catch) -> GuardFinding:
    lesson = catch.lesson
    text = redact(one_line(lesson.text))
    credit = ", ".join(filter(None, [lesson.author, lesson.commit and f"commit {lesson.commit[:7]}"]))
    source = f"lesson {lesson.id} ({credit})" if credit else f"lesson {lesson.id}"
    supersede = f"end the message with 'Supersedes: {lesson.id}'"
    if catch.guard and catch.repository:
        deed = f"this matches the guard '{shorten(catch.guard, 80)}' of {source} in the repository {catch.repository}"
        hint = f"if it is right here, put 'gitkb: allow {lesson.id}' on the line"
    elif catch.guard:
        deed = f"this matches the guard '{shorten(catch.guard, 80)}' of {source}"
        hint = f"if it is right here, put 'gitkb: allow {lesson.id}' on the line; to retire the lesson, {supersede}"
    else:
        deed = f"this undoes the fix of {source}"
        hint = f"'gitkb show {lesson.id}' tells the story; if the lesson no longer holds, {supersede}"
    return GuardFinding(
        check="guard" if catch.guard else "undoes-fix",
        severity="error" if catch.guard and not catch.repository else "warning",
        path=catch.path,
        line=catch.line,
        message=f"{deed}: {shorten(text, _MAX_QUOTED_LENGTH)}",
        hint=hint,
        lesson=lesson.id,
        commit=lesson.commit,
        author=lesson.author,
        text=text,
        repository=catch.repository,
    )
