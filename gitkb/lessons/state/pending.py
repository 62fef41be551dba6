"""pending = lessons reachable from HEAD + lines added to the buffer by hand - lessons that a file settles."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from gitkb.git.memo import once_per_state
from gitkb.lessons.model import Mention, Occurrences, occurrences_by_id, possible_ids
from gitkb.lessons.state.buffer_file import read_buffer, restore_late_lines
from gitkb.lessons.state.catalog import page_problems, settled_ids
from gitkb.lessons.state.history import history_ids, history_mentions, scan, skipped_commits
from gitkb.lessons.state.retired import report_retired
from gitkb.lessons.syntax.buffer import OwnEntry, own_entries, unread_lesson_warnings
from gitkb.store.config import DISCARDS_DIR
from gitkb.store.mirror import MAX_PAGE_BYTES
from gitkb.store.project import Project

if TYPE_CHECKING:
    from gitkb.lessons.records import Lesson


def pending_lessons(project: Project) -> list["Lesson"]:
    from gitkb.lessons.records import as_lessons

    return as_lessons(pending(project), project.config.categories)


def pending(project: Project, extra: Iterable[Mention] = ()) -> dict[str, Occurrences]:
    """Gives the occurrences of each pending lesson, by id, oldest first. `extra` adds mentions from elsewhere."""
    return unsettled(project, [*pending_in_git(project), *extra, *added_by_hand(project)])


@once_per_state
def pending_in_git(project: Project) -> list[Mention]:
    return history_mentions(project, history_ids(project) - settled(project))


@once_per_state
def settled(project: Project) -> set[str]:
    return settled_ids(project)


def unsettled(project: Project, mentions: Iterable[Mention]) -> dict[str, Occurrences]:
    done = settled(project)
    return occurrences_by_id(mention for mention in mentions if mention.id not in done)


def added_by_hand(project: Project) -> list[Mention]:
    return [entry.mention for entry in _own_entries(project) if entry.mention]


def _own_entries(project: Project) -> list[OwnEntry]:
    return own_entries(buffer_text(project))


@once_per_state
def buffer_text(project: Project) -> str:
    buffer = project.path(project.config.buffer)
    restore_late_lines(project, buffer)
    return read_buffer(buffer)


def lessons_added_to(buffer: Path) -> list[Mention]:
    return [entry.mention for entry in own_entries(read_buffer(buffer)) if entry.mention]


def pending_in_range(project: Project, revision_range: str) -> list["Lesson"]:
    """Finds the range's lessons that no file at its tip (either, for `a...b`) settles. The work tree plays no part."""
    from gitkb.lessons.records import as_lessons

    revisions = project.repo.resolve_range(revision_range)
    mentions = scan(project, revisions)
    for revision in revisions:
        if mentions and not revision.startswith("^"):
            done = _settled_at(project, revision)
            mentions = [mention for mention in mentions if done.isdisjoint(possible_ids(mention))]
    return as_lessons(occurrences_by_id(mentions), project.config.categories)


def _settled_at(project: Project, tip: str) -> set[str]:
    from gitkb.git.objects import files_at
    from gitkb.store.pages import is_page, read_page, stem_of

    ids = {stem_of(path).lower() for path in files_at(project.repo, tip, DISCARDS_DIR, 0)}
    for path, data in files_at(project.repo, tip, project.config.pages_dir, MAX_PAGE_BYTES).items():
        if data and is_page(path):
            ids.update(read_page(path, data).lessons)
    return ids


def report_gaps(project: Project) -> None:
    """Warns of whatever keeps the answer from being whole."""
    for gap in (*skipped_commits(project), *page_problems(project)):
        project.reporter.warn(gap)
    for reason in unread_lesson_warnings(_own_entries(project)):
        project.reporter.warn(f"{project.config.buffer}: {reason}")
    report_retired(project, added_by_hand(project))
    report_shallow(project)


def report_shallow(project: Project) -> None:
    if project.repo.is_shallow:
        project.reporter.warn("this clone is shallow, so older lessons are not seen; run 'git fetch --unshallow'")
