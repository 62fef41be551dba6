"""What a lesson is, and how its mentions add up to one."""

from collections.abc import Collection, Iterable
from typing import NamedTuple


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
    readings: str = ""  # Packed, today's first, where its lines can be read in more than one way.
    severity: str = ""  # These three are an incident's, and only as stated.
    discovered_at: str = ""
    detect_at: str = ""
    own_files: str | None = None  # One on each line, if a squash's message names them.
    squashed_with: str = ""  # The words of each other change in its squash, one change on each line.
    guard_lines: str = ""  # What its `Guard:` trailers say, one on each line.

    @property
    def guards(self) -> list[str]:
        return self.guard_lines.split("\n") if self.guard_lines else []

    @property
    def stated_role(self) -> str:
        """Empty where its commit names no role, and the author's name fills in."""
        return "" if self.role == self.author else self.role

    def reworded(self, id_: str, kind: str, text: str) -> "Mention":
        """Also drops a subject that holds the old words, which a page would print beside the commit."""
        subject = "" if self.text in self.subject else self.subject
        return self._replace(id=id_, type=kind, text=text, subject=subject)


class Reading(NamedTuple):
    """One way to read a mention's lines. Where a lesson ends decides its id."""

    id: str
    text: str


def packed(readings: Iterable[Reading]) -> str:
    """Puts each on a line, so that a mention stays one row of the cache."""
    return "\n".join(f"{reading.id} {reading.text}" for reading in readings)


def unpacked(readings: str) -> list[Reading]:
    return [Reading(*line.split(" ", 1)) for line in readings.split("\n") if line]


def possible_ids(mention: Mention) -> set[str]:
    return {mention.id, *(reading.id for reading in unpacked(mention.readings))}


# The occurrences of one lesson, oldest first. Never empty.
Occurrences = list[Mention]


def occurrences_by_id(mentions: Iterable[Mention]) -> dict[str, Occurrences]:
    """Drops mere copies. Amend, rebase and cherry-pick keep the author and date, so those tell a repeat from one."""
    distinct: dict[str, dict[tuple[str | None, ...], Mention]] = {}
    for mention in mentions:
        origin: tuple[str | None, ...] = (mention.author, mention.date)
        if not mention.commit:
            origin = (mention.spec, mention.role, mention.task)
        by_origin = distinct.setdefault(mention.id, {})
        by_origin.setdefault(origin, mention)
    return {id_: _originals(list(by_origin.values())) for id_, by_origin in distinct.items()}


def _originals(mentions: Occurrences) -> Occurrences:
    """Drops the subjects that a merge listed, and the buffer's lines that repeat a commit of the same spec."""
    if len(mentions) == 1:
        return mentions
    mentions = [mention for mention in mentions if not mention.listed] or mentions[:1]
    committed = [mention for mention in mentions if mention.commit]
    committed_specs = {mention.spec for mention in committed}
    by_hand = [mention for mention in mentions if mention.spec not in committed_specs]
    return committed + by_hand


def stated_category(mentions: Iterable[Mention], categories: Collection[str]) -> str | None:
    return next((mention.category for mention in mentions if mention.category in categories), None)


def category_of(mentions: Occurrences, categories: Collection[str]) -> str:
    from gitkb.lessons.categories import guess_category

    return stated_category(mentions, categories) or guess_category(mentions[0].text)
