"""Drops the catches of lessons that no longer stand: discarded, superseded or reverted."""

from collections.abc import Sequence

from gitkb.guard.model import Catch, CitedLesson
from gitkb.lessons.state.catalog import discards, load_pages, pages_holding
from gitkb.lessons.state.former_ids import with_former_ids
from gitkb.lessons.state.history import history_mentions
from gitkb.lessons.syntax.names import find_named
from gitkb.recall.doubts.verdicts import Verdicts, read_verdicts, superseded_ids
from gitkb.recall.model import Entry, Origin
from gitkb.store.pages import stem_of
from gitkb.store.project import Project


def still_standing(project: Project, catches: Sequence[Catch], tips: Sequence[str | None], message: str) -> list[Catch]:
    """Asks the history of `tips`, and the message of the commit that is being made. An unborn branch is None."""
    entries = {lesson: _entry(project, lesson) for lesson in {catch.lesson for catch in catches}}
    verdicts = _verdicts(project, list(entries.values()), [tip for tip in tips if tip])
    named = superseded_ids(message)
    standing = set()
    for lesson, entry in entries.items():
        is_discarded = lesson.id.lower() in discards(project) or stem_of(entry.path or "").lower() in discards(project)
        is_named = any(_is_named(project, entry, name) for name in named)
        if not (is_discarded or is_named or verdicts.superseding(entry) or verdicts.reverting(entry)):
            standing.add(lesson)
    return [catch for catch in catches if catch.lesson in standing]


def _entry(project: Project, lesson: CitedLesson) -> Entry:
    """Gives as much of recall's record as a verdict needs."""
    paths = [lesson.page] if lesson.page else pages_holding(project, [lesson.id]).get(lesson.id, [])
    pages = load_pages(project, paths[:1])
    ids = pages[0].lessons if pages else [lesson.id]
    mentions = history_mentions(project, ids)
    origins = [Origin(each.commit or "", each.subject, each.date or "", reachable=True) for each in mentions]
    if not origins and lesson.commit:
        origins.append(Origin(lesson.commit, "", lesson.date or "", reachable=False))
    path = pages[0].path if pages else None
    return Entry(lesson.id, lesson.id, "", "", lesson.text, lesson.text, path, lessons=ids, origins=origins)


def _verdicts(project: Project, entries: Sequence[Entry], tips: Sequence[str]) -> Verdicts:
    """Reads back only as far as the lessons go, where all of them are in history."""
    repo = project.repo
    revisions = list(tips)
    if all(entry.origins and entry.origins[0].reachable for entry in entries):
        firsts = {entry.origins[0].commit for entry in entries}
        shared = repo.git.attempt("merge-base", "--octopus", *firsts).stdout.decode().split()
        revisions += [f"^{commit}" for commit in shared]
    return Verdicts(project, tips[0] if tips else "HEAD", read_verdicts(repo, revisions) if tips else [])


def _is_named(project: Project, entry: Entry, name: str) -> bool:
    matches = find_named(name, with_former_ids(project, entry.lessons), [entry.path] if entry.path else [])
    return any(match.is_exact or not match.is_page for match in matches)
