"""What a lesson is, and how its mentions add up to one."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple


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


class Mention(NamedTuple):
    """One place where a lesson is written: a commit message, a report or a line of the buffer."""

    id: str
    type: str
    text: str
    category: str | None = None  # Only as stated, never guessed.
    spec: str = "general"
    role: str = ""
    task: str | None = None
    commit: str | None = None
    author: str | None = None
    date: str | None = None
    subject: str = ""
    explanation: str = ""
    listed: bool = False  # A subject that `git merge --log` repeated.


# The occurrences of one lesson, oldest first. Never empty.
Occurrences = list[Mention]


def occurrences_by_id(mentions: Iterable[Mention]) -> dict[str, Occurrences]:
    """Drops mere copies. Amend, rebase and cherry-pick keep the author and date, so those tell a repeat from one."""
    distinct: dict[str, dict[tuple[str | None, ...], Mention]] = {}
    for mention in mentions:
        origin = (mention.author, mention.date) if mention.commit else (mention.spec, mention.role, mention.task)
        distinct.setdefault(mention.id, {}).setdefault(origin, mention)
    return {id_: _originals(list(found.values())) for id_, found in distinct.items()}


def _originals(mentions: Occurrences) -> Occurrences:
    if len(mentions) == 1:
        return mentions
    mentions = [mention for mention in mentions if not mention.listed] or mentions[:1]
    committed = [mention for mention in mentions if mention.commit]
    specs = {mention.spec for mention in committed}
    return committed + [mention for mention in mentions if not mention.commit and mention.spec not in specs]


def stated_category(mentions: Iterable[Mention], categories: Collection[str]) -> str | None:
    return next((mention.category for mention in mentions if mention.category in categories), None)


def category_of(mentions: Occurrences, categories: Collection[str]) -> str:
    from gitkb.lessons.categories import guess_category

    return stated_category(mentions, categories) or guess_category(mentions[0].text)


def as_lesson(mentions: Occurrences, categories: Collection[str]) -> Lesson:
    first = mentions[0]
    sources = [Source(m.commit, m.spec, m.role, m.task, m.author, m.date) for m in mentions]
    return Lesson(first.id, first.type, category_of(mentions, categories), first.text, len(mentions), sources)


def as_lessons(by_id: dict[str, Occurrences], categories: Collection[str]) -> list[Lesson]:
    return [as_lesson(mentions, categories) for mentions in by_id.values()]
