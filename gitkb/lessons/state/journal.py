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
    lines = [line for entry in entries if (line := _as_one_line(entry))]
    known = set(_lines(project)) if lines else set()
    if new := [line for line in dict.fromkeys(lines) if line not in known]:
        with journal_path(project).open("ab") as journal:
            journal.write("".join(f"{line}\n" for line in new).encode(errors="surrogateescape"))


def journal_mentions(project: Project) -> list[Mention]:
    return [mention for line in _lines(project) if (mention := read_lesson([line]))]


def _as_one_line(entry: OwnEntry) -> str:
    return " ".join(line.strip() for line in entry.lines)


def _lines(project: Project) -> list[str]:
    path = journal_path(project)
    if not path.exists():
        return []
    with path.open("rb") as journal:
        if (excess := path.stat().st_size - MAX_BUFFER_BYTES) > 0:  # It only grows, so its newest part is read.
            journal.seek(excess)
        lines = decode(journal.read(), "surrogateescape").split("\n")
    return lines[1:] if excess > 0 else lines
