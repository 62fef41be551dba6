"""Keeps a folder in step with the site's files, and leaves every other file in it alone.

Each file ends in a seal: a comment with a hash of the file's name and contents. That is all the proof of ownership
there is, so no list can go missing or lie, and a build that was cut short needs no repair.
"""

import os
import re
import stat
from collections.abc import Callable, Collection, Iterator, Sequence
from enum import Enum, auto
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from gitkb.errors import GitkbError
from gitkb.reporter import Reporter
from gitkb.store.files import write_atomically
from gitkb.text.plain import counted

_COMMENTS = {"html": "<!-- {} -->", "css": "/* {} */", "js": "// {}", "gitignore": "# {}"}
_SEAL = re.compile(rb"(?:<!--|/\*|//|#) Written by gitkb site: (?P<version>\w{16}) (?P<hash>\w{16})(?: -->| \*/)?\s*\Z")
_MAX_SEAL_BYTES = 256


class _NotOurs(Enum):
    """Why a file may be neither overwritten nor removed."""

    UNSEALED = auto()  # No build wrote it.
    EDITED = auto()  # A build wrote it, and it was edited or renamed since.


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
    ours = {name: version for name, version in present.items() if not isinstance(version, _NotOurs)}
    _refuse_to_overwrite(top, wanted - ours.keys())

    outdated = [file for file in files if ours.get(file.name) != file.version]
    for file in reporter.track(outdated, "Writing the site", len(outdated)):
        write_atomically(top / file.name, _sealed(file))
    unwanted = ours.keys() - wanted
    for name in unwanted:
        (top / name).unlink(missing_ok=True)
    for name in sorted(present):
        if present[name] is _NotOurs.EDITED:
            reporter.warn(f"{top / name} is no longer part of the site, but it was edited or copied, so it stays")
    return Changes(written=len(outdated), removed=len(unwanted))


def _refuse_to_overwrite(top: Path, names: Collection[str]) -> None:
    in_the_way = sorted(name for name in names if os.path.lexists(top / name))
    if not in_the_way:
        return
    first, *others = in_the_way
    and_others = f", and {counted(len(others), 'other file')}" if others else ""
    raise GitkbError(
        f"will not overwrite {top / first}{and_others}: gitkb did not write it, or it has been edited",
        hint="move it away, or choose another folder with --out",
    )


def _check_folders(top: Path, folders: Collection[str]) -> None:
    for path in (*top.parents, top, *(top / folder for folder in folders)):
        if path.parent == top and path.is_symlink():
            raise GitkbError(f"{path} is a symbolic link", hint="remove it, or choose another folder with --out")
        if os.path.lexists(path) and not path.is_dir():
            raise GitkbError(f"{path} is not a folder", hint="move it away, or choose another folder with --out")


def _listing(top: Path, folders: Collection[str]) -> Iterator[str]:
    for prefix in ("", *(f"{folder}/" for folder in folders)):
        if not (top / prefix).is_dir():
            continue
        for name in os.listdir(top / prefix):
            if _extension(name) in _COMMENTS:
                yield prefix + name


def _extension(name: str) -> str:
    return name.rpartition(".")[2]


def _sealed(file: File) -> bytes:
    body = file.make().encode(errors="replace").rstrip() + b"\n"
    seal = f"Written by gitkb site: {file.version} {_hash(file.name, body)}"
    comment = _COMMENTS[_extension(file.name)].format(seal)
    return body + comment.encode() + b"\n"


def _version_of(top: Path, name: str) -> str | _NotOurs:
    """Reads the version from a file's seal, if the seal is whole."""
    path = os.path.join(top, name)
    try:
        status = os.lstat(path)
        if not stat.S_ISREG(status.st_mode):
            return _NotOurs.UNSEALED
        with open(path, "rb") as file:
            tail_start = file.seek(max(0, status.st_size - _MAX_SEAL_BYTES))
            seal = _SEAL.search(file.read(_MAX_SEAL_BYTES))
            if not seal:
                return _NotOurs.UNSEALED
            file.seek(0)
            body = file.read(tail_start + seal.start())
    except OSError:
        return _NotOurs.UNSEALED
    if seal["hash"].decode() != _hash(name, body):
        return _NotOurs.EDITED
    return seal["version"].decode()


def _hash(name: str, body: bytes) -> str:
    """Ignores white space, which checkouts and commit hooks change in a committed site. Old seals rely on it."""
    return sha256(os.fsencode(name) + b"\0" + body.translate(None, b" \t\r\n")).hexdigest()[:16]
