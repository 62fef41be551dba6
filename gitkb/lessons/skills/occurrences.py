"""Gathers where a skill's lessons were learned, whether they were tagged, mined, added or reworded since."""

from collections.abc import Sequence

from gitkb.git.history import read_commits
from gitkb.lessons.model import Mention, Occurrences, occurrences_by_id
from gitkb.lessons.records import Wording
from gitkb.lessons.state.catalog import page_mentions
from gitkb.lessons.state.former_ids import with_former_ids
from gitkb.lessons.state.history import history_mentions
from gitkb.lessons.state.pending import pending
from gitkb.lessons.syntax.message import subject_and_explanation
from gitkb.store.project import Project

_MESSAGES_READ = 12


def occurrences_of(project: Project, lessons: Sequence[Wording]) -> list[Occurrences]:
    """Leaves out a hand-written page, which has none."""
    on_pages = occurrences_by_id(page_mentions(project, "pattern", [lesson.id for lesson in lessons]))
    waiting = pending(project)
    found: list[Occurrences] = []
    for lesson in lessons:
        tagged = history_mentions(project, with_former_ids(project, [lesson.id]))
        mentions = [mention.reworded(lesson.id, "pattern", lesson.text) for mention in tagged]
        dates = {mention.date for mention in tagged}
        untagged = [mention for mention in on_pages.get(lesson.id, []) if mention.date not in dates]
        mentions += [_with_message(project, mention) for mention in untagged[:_MESSAGES_READ]]
        found += occurrences_by_id([*mentions, *waiting.get(lesson.id, [])]).values()
    return found


def _with_message(project: Project, mention: Mention) -> Mention:
    commit_hash = mention.commit and project.repo.resolve(mention.commit)
    if not commit_hash:
        return mention
    (commit,) = read_commits(project.repo, [commit_hash], options=["--no-walk"])
    subject, explanation = subject_and_explanation(commit.message)
    return mention._replace(commit=commit_hash, subject=subject, explanation=explanation)
