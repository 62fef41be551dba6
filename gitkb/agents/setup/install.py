"""Puts gitkb into a project's agent files, and takes it out again. It commits nothing.

Taking out is the reverse of putting in, so it works in any clone. A record in the git folder adds what the files cannot
tell: that one was there but empty, and which skills are as some version of gitkb wrote them.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from gitkb.agents.setup import entries
from gitkb.bundled import bundled
from gitkb.errors import GitkbError
from gitkb.store.files import read_limited, write_atomically
from gitkb.store.project import Project
from gitkb.text.file_style import FileStyle

MAX_FILE_BYTES = 4 << 20
SHARED_SETTINGS, LOCAL_SETTINGS = ".claude/settings.json", ".claude/settings.local.json"

_SERVERS = ".mcp.json"


@dataclass(frozen=True)
class Changes:
    changed: list[str]
    kept: list[str]  # Where somebody has edited a skill or the server's entry, which is left as it is.


class _Merge(NamedTuple):
    add: Callable[[str], str]
    remove: Callable[[str], str]


_MERGES = {
    SHARED_SETTINGS: _Merge(entries.add_hooks, entries.remove_hooks),
    LOCAL_SETTINGS: _Merge(entries.add_hooks, entries.remove_hooks),
    _SERVERS: _Merge(entries.add_server, entries.remove_server),
    "AGENTS.md": _Merge(entries.add_paragraph, entries.remove_paragraph),
}


def install(project: Project, *, local: bool = False) -> Changes:
    """With `local`, the hooks go into this user's own settings. Nothing is written unless every file can be."""
    record, planned, kept = _Record(project), dict[str, str | None](), []
    for path, merge in _MERGES.items():
        if path != (SHARED_SETTINGS if local else LOCAL_SETTINGS):
            old = _read(project, path)
            if (new := _edited(path, old, merge.add)) != old:
                planned[path] = new
                record.note(path, new, original=None if _edited(path, new, merge.remove) == old else old)
    for path, shipped in _skills(project):
        if (old := _read(project, path)) is None or record.wrote(path, old):
            planned |= {} if old == shipped else {path: shipped}
            record.note(path, shipped)
        elif old != shipped:
            kept.append(path)
    record.save()
    _write(project, planned)
    _warn_of_missing_parts(project)
    return Changes(list(planned), kept)


def uninstall(project: Project) -> Changes:
    record, planned, kept = _Record(project), dict[str, str | None](), []
    for path, merge in _MERGES.items():
        if (old := _read(project, path)) and "gitkb" in old:  # Other files need not even be well formed.
            original = record.original(path) if record.wrote(path, old) else None
            if (new := _edited(path, old, merge.remove) if original is None else original) != old:
                planned[path] = new
            if path == _SERVERS and f'"{entries.MCP_KEY}"' in (new or ""):
                kept.append(path)
    for path, shipped in _skills(project):
        if (old := _read(project, path)) is not None and (old == shipped or record.wrote(path, old)):
            planned[path] = None
        elif old is not None:
            kept.append(path)
    _write(project, planned)
    record.delete()
    return Changes(list(planned), kept)


class _Record:
    def __init__(self, project: Project) -> None:
        self._path = project.repo.git_dir / "gitkb-agent.json"
        self._files: dict[str, dict[str, str | None]] = {}
        with suppress(OSError, ValueError, TypeError, AttributeError):  # A damaged record is as good as none.
            self._files = {path: dict(notes) for path, notes in json.loads(self._path.read_bytes()).items()}

    def note(self, path: str, written: str | None, original: str | None = None) -> None:
        self._files[path] = {"written": _digest(written or ""), "original": original}

    def wrote(self, path: str, text: str) -> bool:
        return self._files.get(path, {}).get("written") == _digest(text)

    def original(self, path: str) -> str | None:
        return self._files[path].get("original")

    def save(self) -> None:
        write_atomically(self._path, json.dumps(self._files).encode(), mode=0o600)

    def delete(self) -> None:
        self._path.unlink(missing_ok=True)


def _skills(project: Project) -> Iterator[tuple[str, str]]:
    """Where each file of each shipped skill goes, and its text."""
    shipped = bundled("templates/skills")
    for file in sorted(path for path in shipped.rglob("*") if path.is_file()):
        for folder in project.config.skill_dirs:
            yield f"{folder}/{file.relative_to(shipped).as_posix()}", file.read_text(encoding="utf-8")


def _edited(path: str, text: str | None, edit: Callable[[str], str]) -> str | None:
    """None stands for no file."""
    data = (text or "").encode(errors="surrogateescape")
    style = FileStyle.of(data)
    bare = style.decode(data)
    given = bare if bare.strip() else ""
    try:
        if style.encoding != "utf-8" or "\0" in bare:
            raise ValueError("it is not UTF-8")
        edited = edit(given)
    except (ValueError, RecursionError) as error:
        raise GitkbError(f"cannot edit {path}: {error}", hint="mend the file and try again; nothing changed") from error
    if edited == given:
        return text
    if not edited:
        return None
    return style.encode(edited).decode(errors="surrogateescape")


def _read(project: Project, path: str) -> str | None:
    try:
        return read_limited(project.path(path), MAX_FILE_BYTES).decode(errors="surrogateescape")
    except FileNotFoundError:
        return None


def _write(project: Project, planned: dict[str, str | None]) -> None:
    for path, text in planned.items():
        # AGENTS.md is often a link to CLAUDE.md, and must stay one.
        file = Path(os.path.realpath(project.path(path)))
        if text is not None:
            write_atomically(file, text.encode(errors="surrogateescape"))
            continue
        file.unlink()
        with suppress(OSError):  # At the first folder that holds something else.
            for folder in Path(path).parents[:-1]:
                (project.root / folder).rmdir()


def _warn_of_missing_parts(project: Project) -> None:
    from importlib.util import find_spec

    if not shutil.which("gitkb"):
        project.reporter.warn("'gitkb' is not on PATH, where the agent will look for it")
    if not find_spec("mcp"):
        from gitkb.extras import install_command

        project.reporter.warn(f"the MCP server needs an extra; run: {install_command('mcp')}")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()
