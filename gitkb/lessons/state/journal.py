"""A copy of every line that was added to a buffer by hand, since `git clean` or a removed worktree loses the buffer."""

from collections.abc import Iterable
from pathlib import Path

from gitkb.lessons.model import Mention
from gitkb.lessons.syntax.buffer import MAX_BUFFER_BYTES, OwnEntry, read_lesson
from gitkb.store.project import Project
from gitkb.text.plain import decode


def journal_path(project: Project) -> Path:
    return project.repo.common_dir / "gitkb-journal"


def record(project: Project, entries: Iterable[OwnEntry]) -> None:
    """Appends the entries that the journal lacks, each on one line."""
    lines = [line for line in map(_as_one_line, entries) if line]
    if not lines:
        return
    known = set(_read_journal(project))
    text = "".join(f"{line}\n" for line in dict.fromkeys(lines) if line not in known)
    if text:
        with journal_path(project).open("ab") as journal:
            journal.write(text.encode(errors="surrogateescape"))


def journal_mentions(project: Project) -> list[Mention]:
    mentions = [read_lesson([line]) for line in _read_journal(project)]
    return [mention for mention in mentions if mention]


def _as_one_line(entry: OwnEntry) -> str:
    return " ".join(line.strip() for line in entry.lines)


def _read_journal(project: Project) -> list[str]:
    """Reads its newest lines, up to the buffer's size limit, since the journal only grows."""
    path = journal_path(project)
    if not path.exists():
        return []
    start = max(path.stat().st_size - MAX_BUFFER_BYTES, 0)
    with path.open("rb") as journal:
        journal.seek(start)
        lines = decode(journal.read(), "surrogateescape").split("\n")
    if start > 0:
        del lines[0]  # It may be cut short.
    return lines
