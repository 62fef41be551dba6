"""Notes when a lesson is shown to an agent or catches a change: a day and an id, and never any text."""

import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gitkb.recall.settings import recall_settings
from gitkb.store.project import Project

MAX_LOG_BYTES = 1 << 20  # For each of its two files.

SHOWN = "shown"
CAUGHT = "caught"


class Note(NamedTuple):
    day: str
    kind: str
    change: str  # A checksum of what was caught.
    lesson: str


def note_shown(project: Project, lessons: Iterable[str]) -> None:
    _append(project, SHOWN, "-", lessons)


def note_caught(project: Project, lessons: Iterable[str], change: str) -> None:
    """`change` tells one change from another, so that trying the same again counts once."""
    _append(project, CAUGHT, f"{zlib.crc32(change.encode(errors='replace')):08x}", lessons)


def read_notes(project: Project) -> Iterator[Note]:
    """Gives the oldest first, and skips a line that a crash tore."""
    for path in _files(project):
        with suppress(FileNotFoundError):
            for line in path.read_text(encoding="utf-8", errors="replace").split("\n"):
                fields = line.split("\t")
                if len(fields) == len(Note._fields) and fields[1] in (SHOWN, CAUGHT):
                    yield Note(*fields)


def _append(project: Project, kind: str, change: str, lessons: Iterable[str]) -> None:
    day = time.strftime("%Y-%m-%d")
    lines = ["\t".join(Note(day, kind, change, lesson)) + "\n" for lesson in dict.fromkeys(lessons)]
    if not lines or not recall_settings(project).impact:
        return
    older, newer = _files(project)
    with suppress(OSError):  # Counting must never stop a commit or an agent.
        newer.parent.mkdir(exist_ok=True)
        with newer.open("ab") as file:  # One appending write, so that hooks side by side do not mix their lines.
            file.write("".join(lines).encode(errors="replace"))
        if newer.stat().st_size > MAX_LOG_BYTES:
            newer.replace(older)


def _files(project: Project) -> list[Path]:
    """They are in the common folder, so that all worktrees count together."""
    folder = project.repo.common_dir / "gitkb"
    return [folder / "impact.old.log", folder / "impact.log"]
