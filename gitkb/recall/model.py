"""What recall deals in. The agent hook imports this, so it stays light."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

# A key is a page's path or a pending lesson's id, or starts with one of these and a space.
WIKI, ELSEWHERE = "wiki", "elsewhere"


class Origin(NamedTuple):
    """A commit that holds a lesson."""

    commit: str
    subject: str
    date: str
    reachable: bool  # False when only a page remembers it, as after a squash.


class Entry(NamedTuple):
    """Anything that can be recalled: a page, a pending lesson, a lesson of another worktree, or a wiki page."""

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
    anchors: Sequence[str] = ()  # As they were named then; a file may have moved since.
    origins: Sequence[Origin] = ()
    branch: str | None = None
    tip: str | None = None  # Of that branch.

    @property
    def ids(self) -> Sequence[str]:
        """What stays the same when a pending lesson is flushed, or two branches flush it."""
        return self.lessons or (self.key,)

    @property
    def statement(self) -> str:
        """One line that says what there is to know."""
        wording = self.text.partition("\n")[0]
        if wording.startswith(self.title.rstrip("…")):
            return wording
        return f"{self.title}: {wording}" if wording else self.title


class Document(NamedTuple):
    """An entry with what only the index needs of it."""

    entry: Entry
    body: str
    named_paths: Sequence[str] = ()  # Words of its text that look like paths, and may be none.


class Found(NamedTuple):
    """An entry, with how well and why it fits."""

    entry: Entry
    score: float = 0.0
    why: str = ""
    doubts: Mapping[str, str] = {}  # Each doubt with its reason.
    words: Sequence[str] = ()  # Those of the query that it holds.
    passage: str = ""  # Where it holds them.

    def record(self) -> dict[str, Any]:
        """The fields of a `Hit`."""
        entry = self.entry
        return {
            "id": entry.id,
            "type": entry.type,
            "title": entry.title,
            "text": entry.text if entry.lessons else self.passage or entry.text or entry.title,
            "path": entry.path,
            "score": round(self.score, 4),
            "why": self.why,
            "branch": entry.branch,
            "doubts": list(self.doubts),
            "category": entry.category,
            "source": entry.source,
            "passage": self.passage,
            "doubt_reasons": list(self.doubts.values()),
            "statement": entry.statement,
        }
