"""Checks the guards that lessons declare."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gitkb.errors import GitkbError
from gitkb.guard.allowing import is_allowed
from gitkb.guard.changes import Diff
from gitkb.guard.model import Catch, CitedLesson, lesson_of
from gitkb.lessons.model import Mention
from gitkb.lessons.state.catalog import discards, guarded_pages, pages_holding
from gitkb.lessons.state.history import guarded_mentions
from gitkb.store.project import Project
from gitkb.text.plain import shorten


class Declared(NamedTuple):
    lesson: CitedLesson
    written: str


def declared_guards(project: Project, extra: Iterable[Mention] = ()) -> list[Declared]:
    """Gives those of the pages, of the pending lessons and of `extra`. Once a lesson has a page, that alone counts."""
    declared = []
    for page in guarded_pages(project):
        kept = [source for source in page.sources if source.id not in discards(project)]
        lesson = lesson_of(kept[0], page) if kept else CitedLesson(page.id, page.title, None, None, None, page.path)
        declared += [Declared(lesson, written) for written in page.guards]
    mentions = [*guarded_mentions(project), *extra]
    flushed = pages_holding(project, [mention.id for mention in mentions])
    for mention in mentions:
        if mention.id not in flushed:
            declared += [Declared(lesson_of(mention), written) for written in mention.guards]
    return [each for each in declared if each.lesson.id.lower() not in discards(project)]


def tripped_guards(project: Project, declared: Sequence[Declared], diff: Diff) -> Iterator[Catch]:
    """Warns of a guard that is broken or slow, and goes on without it."""
    if not declared:
        return
    from gitkb.guard.matching import match_guards
    from gitkb.lessons.syntax.guards import checked_guard

    guards = {}
    for each in declared:
        try:
            guards[each] = checked_guard(each.written)
        except GitkbError as error:
            project.reporter.warn(f"{each.lesson.page or each.lesson.id}: {error.message}")
    outcomes = match_guards(list(dict.fromkeys(guards.values())), diff)
    for (lesson, written), guard in guards.items():
        matches, fault = outcomes[guard]
        if fault:
            project.reporter.warn(f"{lesson.page or lesson.id}: skipped the guard '{shorten(written, 80)}': {fault}")
        for match in matches:
            if not is_allowed(project, lesson, match.text):
                yield Catch(lesson, match.path, match.line, written)


def pathspecs_of(declared: Iterable[Declared]) -> list[str]:
    """Gives git's names for at least the files that these guards cover."""
    from gitkb.lessons.syntax.guards import MAX_GUARD_LENGTH, read_guard

    pathspecs = set()
    for each in declared:
        for glob in read_guard(each.written[:MAX_GUARD_LENGTH]).globs or ["*"]:
            start = "" if "/" in glob.rstrip("/") else "*"
            # Dots could lead out of the repository, which git refuses.
            pattern = start + glob.strip("/").replace("**/", "*").replace("..", "??").replace("\\", "?")
            pathspecs |= {pattern, f"{pattern}/*"}
    return sorted(pathspecs)
