"""Reads, edits and writes an agent's files in their own style. None stands for no file."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from gitkb.errors import GitkbError
from gitkb.store.files import read_limited, remove_empty_folders, write_atomically
from gitkb.store.project import Project
from gitkb.text.file_style import FileStyle

MAX_FILE_BYTES = 4 << 20


def edited(path: str, text: str | None, edits: Iterable[Callable[[str], str]]) -> str | None:
    data = (text or "").encode(errors="surrogateescape")
    style = FileStyle.of(data)
    bare = style.decode(data)
    given = bare if bare.strip() else ""
    try:
        if style.encoding != "utf-8" or "\0" in bare:
            raise ValueError("it is not UTF-8")
        changed = given
        for edit in edits:
            changed = edit(changed)
    except (ValueError, RecursionError) as error:
        raise GitkbError(f"cannot edit {path}: {error}", hint="mend the file and try again; nothing changed") from error
    if changed == given:
        return text
    if not changed:
        return None
    return style.encode(changed).decode(errors="surrogateescape")


def read(project: Project, path: str) -> str | None:
    try:
        return read_limited(project.path(path), MAX_FILE_BYTES).decode(errors="surrogateescape")
    except (FileNotFoundError, NotADirectoryError):
        return None


def read_if_inside(project: Project, path: str) -> str | None:
    """An agent's folder may be a link out of the repository, where install never writes."""
    real = os.path.realpath(project.root / path)
    is_inside = real.startswith(os.path.join(os.path.realpath(project.root), ""))
    return read(project, path) if is_inside and os.path.isfile(real) else None


def write(project: Project, planned: dict[str, str | None]) -> None:
    for path, text in planned.items():
        # AGENTS.md is often a link to CLAUDE.md, and must stay one.
        file = Path(os.path.realpath(project.path(path)))
        if text is None:
            file.unlink(missing_ok=True)  # Two paths may lead to one file.
            remove_empty_folders(project.root, path)
        else:
            write_atomically(file, text.encode(errors="surrogateescape"))
