"""Keeps a folder in step with the site's files, and leaves every other file in it alone.

Each file ends in a seal: a comment with a hash of the file's name and contents. That is all the proof of ownership
there is, so no list can go missing or lie, and a build that was cut short needs no repair.
"""

import os
import re
import stat
from collections.abc import Callable, Collection, Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from gitkb.errors import GitkbError
from gitkb.reporter import Reporter
from gitkb.store.files import write_atomically
from gitkb.text.plain import counted

_COMMENTS = {"html": "<!-- {} -->", "css": "/* {} */", "js": "// {}", "gitignore": "# {}"}
_SEAL = re.compile(rb"(?:<!--|/\*|//|#) Written by gitkb site: (\w{16}) (\w{16})(?: -->| \*/)?\s*\Z")
_SEAL_ROOM = 256


class File(NamedTuple):
    name: str  # From the top of the site.
    version: str  # A fingerprint of what it is made from. A file that has it already is not made again.
    make: Callable[[], str]

    @classmethod
    def of(cls, name: str, text: str) -> "File":
        return cls(name, fingerprint(text), lambda: text)


class Changes(NamedTuple):
    written: int
    removed: int


def fingerprint(*values: object) -> str:
    return sha256(ascii(values).encode()).hexdigest()[:16]


def synchronise(top: Path, files: Sequence[File], folders: Collection[str], reporter: Reporter) -> Changes:
    """`folders` are all that a build may write to. If anything is in the way, it writes nothing."""
    _check_folders(top, folders)
    wanted = {file.name for file in files}
    present = {name: _version_of(top, name) for name in _listing(top, folders)}
    if foreign := sorted(name for name in wanted if os.path.lexists(top / name) and not present.get(name)):
        others = f", and {counted(len(foreign) - 1, 'other file')}" if len(foreign) > 1 else ""
        raise GitkbError(
            f"will not overwrite {top / foreign[0]}{others}: gitkb did not write it, or it has been edited",
            hint="move it away, or choose another folder with --out",
        )
    outdated = [file for file in files if present.get(file.name) != file.version]
    for file in reporter.track(outdated, "Writing the site", len(outdated)):
        write_atomically(top / file.name, _sealed(file))
    stale = [name for name, version in present.items() if version and name not in wanted]
    for name in stale:
        (top / name).unlink(missing_ok=True)
    for name in sorted(name for name, version in present.items() if version == ""):
        reporter.warn(f"{top / name} is no longer part of the site, but it was edited or copied, so it stays")
    return Changes(len(outdated), len(stale))


def _check_folders(top: Path, folders: Collection[str]) -> None:
    for path in (*top.parents, top, *(top / folder for folder in folders)):
        if path.parent == top and path.is_symlink():
            raise GitkbError(f"{path} is a symbolic link", hint="remove it, or choose another folder with --out")
        if os.path.lexists(path) and not path.is_dir():
            raise GitkbError(f"{path} is not a folder", hint="move it away, or choose another folder with --out")


def _listing(top: Path, folders: Collection[str]) -> Iterator[str]:
    for prefix in ("", *(f"{folder}/" for folder in folders)):
        if (top / prefix).is_dir():
            yield from (prefix + name for name in os.listdir(top / prefix) if name.rpartition(".")[2] in _COMMENTS)


def _sealed(file: File) -> bytes:
    body = file.make().encode(errors="replace").rstrip() + b"\n"
    seal = f"Written by gitkb site: {file.version} {_hash(file.name, body)}"
    return body + _COMMENTS[file.name.rpartition(".")[2]].format(seal).encode() + b"\n"


def _version_of(top: Path, name: str) -> str | None:
    """None for a file that no build wrote, and empty for one that has been edited or renamed since."""
    path = os.path.join(top, name)
    try:
        status = os.lstat(path)
        if not stat.S_ISREG(status.st_mode):
            return None
        with open(path, "rb") as file:
            start = file.seek(max(0, status.st_size - _SEAL_ROOM))
            if not (seal := _SEAL.search(file.read(_SEAL_ROOM))):
                return None
            file.seek(0)
            body = file.read(start + seal.start())
    except OSError:
        return None
    return seal[1].decode() if seal[2].decode() == _hash(name, body) else ""


def _hash(name: str, body: bytes) -> str:
    """Blind to white space, which checkouts and commit hooks change in a site that is committed. A stored format."""
    return sha256(os.fsencode(name) + b"\0" + body.translate(None, b" \t\r\n")).hexdigest()[:16]
