"""What recall deals in. The agent hook imports this, so it stays light."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

# A key is a page's path or a pending lesson's id, or starts with one of these and a space.
WIKI = "wiki"
DOCUMENT = "document"
ELSEWHERE = "elsewhere"

# The types that are read when they bear on a question, and are no part of a list of lessons.
BACKGROUND = (WIKI, DOCUMENT)

Doubt = Literal["reverted", "superseded", "gone", "changed", "undone"]
Doubts = Mapping[Doubt, str]  # Each with its reason.


class Origin(NamedTuple):
    """A commit that holds a lesson."""

    commit: str
    subject: str
    date: str
    reachable: bool  # False when only a page remembers it, as after a squash.


class Entry(NamedTuple):
    """Anything that can be recalled: a page, a pending or foreign lesson, a wiki page, or a section of a document."""

    key: str
    id: str
    type: str
    category: str
    title: str
    text: str  # Each wording of the lesson on a line of its own, or how a page without lessons opens.
    path: str | None = None
    source: str = ""  # Who learned it, when and where.
    date: str = ""
    occurrences: int = 1
    lessons: Sequence[str] = ()
    keywords: Sequence[str] = ()
    phases: Sequence[str] = ()
    severity: str = ""  # Only as somebody stated it.
    anchors: Sequence[str] = ()  # As they were named then; a file may have moved since.
    origins: Sequence[Origin] = ()
    branch: str | None = None
    tip: str | None = None  # Of that branch.
    repository: str | None = None  # The library that it is from.
    retired_as: str = ""  # A document's own status, if that says that it no longer holds.

    @property
    def ids(self) -> Sequence[str]:
        """Gives what stays the same when a pending lesson is flushed, or two branches flush it."""
        return self.lessons or (self.key,)

    @property
    def statement(self) -> str:
        """Gives one line that says what there is to know."""
        wording = self.text.partition("\n")[0]
        if wording.startswith(self.title.rstrip("…")):
            return wording
        return f"{self.title}: {wording}" if wording else self.title


class Document(NamedTuple):
    """An entry with what only the index needs of it."""

    entry: Entry
    body: str
    named_paths: Sequence[str] = ()  # Words of its text that look like paths, and may be none.


class Verdict(NamedTuple):
    """What a commit says of an earlier commit or lesson."""

    commit: str
    subject: str
    date: str
    kind: Literal["reverts", "supersedes"]
    target: str  # A hash or an id. A forge's revert has none, and names the commit by its subject alone.
    target_subject: str = ""


class Judgement(NamedTuple):
    doubts: Doubts
    files: list[str]  # A change to any of them may change the doubts.


class Found(NamedTuple):
    """An entry, with how well and why it fits."""

    entry: Entry
    score: float = 0.0
    why: str = ""
    doubts: Mapping[Doubt, str] = {}
    words: Sequence[str] = ()  # Those of the query that it holds.
    passage: str = ""  # Where it holds them.

    def record(self) -> dict[str, Any]:
        """Gives the fields of a `Hit`."""
        entry = self.entry
        return {
            "id": entry.id,
            "type": entry.type,
            "title": entry.title,
            "text": self._text(),
            "path": entry.path,
            "score": round(self.score, 4),
            "why": self.why,
            "branch": entry.branch,
            "repository": entry.repository,
            "doubts": list(self.doubts),
            "category": entry.category,
            "source": entry.source,
            "passage": self.passage,
            "doubt_reasons": list(self.doubts.values()),
            "statement": entry.statement,
        }

    def _text(self) -> str:
        if self.entry.lessons:
            return self.entry.text
        return self.passage or self.entry.text or self.entry.title
