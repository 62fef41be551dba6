"""Reads `buffer.md`, and replaces it without losing a line that somebody is adding to it at that moment.

Nothing makes a shell or an editor take a lock, and one that has opened the buffer goes on writing to the replaced
file. So that file stays behind as a hard link for a while, named after its size and time, which shows a late write.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

from gitkb.errors import GitkbError
from gitkb.lessons.state import journal
from gitkb.lessons.syntax.buffer import MAX_BUFFER_BYTES, own_entries
from gitkb.store.cache import uses_cache, writing
from gitkb.store.files import read_limited, write_atomically
from gitkb.store.project import Project
from gitkb.text.plain import decode

_MAX_BUFFER_LINES = 500_000
_KEPT_SECONDS = 30


def read_buffer(path: Path) -> str:
    """Bytes that are not UTF-8 are carried through, so that writing the buffer back does not harm them."""
    try:
        text = decode(read_limited(path, MAX_BUFFER_BYTES), "surrogateescape")
    except FileNotFoundError:
        return ""
    if text.count("\n") > _MAX_BUFFER_LINES:
        raise GitkbError(f"{path} is over the limit of {_MAX_BUFFER_LINES:,} lines", hint="split or shorten it")
    return text


@uses_cache
def swap_buffer(project: Project, buffer: Path, old: str, new: str) -> bool:
    """Writes `new` if the buffer still holds `old`, and tells whether it did."""
    # An empty database is a lock for which hooks import nothing. It keeps two refreshes from swapping at once.
    with writing(project.cache.database("buffer", "")):
        if not buffer.exists():
            buffer.parent.mkdir(parents=True, exist_ok=True)
            buffer.touch()
        link = _links_folder(project) / _stamp(buffer)
        if read_buffer(buffer) != old:
            return False
        with suppress(OSError):  # Not every file system has hard links.
            link.parent.mkdir(exist_ok=True)
            os.link(buffer.resolve(), link)
        write_atomically(buffer, new.encode(errors="surrogateescape"))
    restore_late_lines(project, buffer)
    return True


def restore_late_lines(project: Project, buffer: Path) -> None:
    """Appends to the buffer what was written to a replaced one, and drops the links that have waited long enough."""
    for link in _links_folder(project).glob("*"):
        with suppress(OSError):  # Another gitkb has dealt with it, or this one may not write.
            stamp = _stamp(link)
            if stamp != link.name:
                _append_missing(project, read_buffer(link), buffer)
                link.replace(link.with_name(stamp))
            elif time.time() - link.stat().st_ctime > _KEPT_SECONDS:
                link.unlink()


def _append_missing(project: Project, replaced: str, buffer: Path) -> None:
    present = {tuple(entry.lines) for entry in own_entries(read_buffer(buffer))}
    missing = [entry for entry in own_entries(replaced) if tuple(entry.lines) not in present]
    journal.record(project, missing)
    text = "".join(f"{line}\n" for entry in missing for line in entry.lines)
    if text.strip():
        with buffer.open("ab") as file:
            file.write(text.encode(errors="surrogateescape"))


def _links_folder(project: Project) -> Path:
    return project.repo.git_dir / "gitkb-replaced"


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_ino}-{status.st_size}-{status.st_mtime_ns}"
