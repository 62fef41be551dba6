"""Notices that a Markdown file has changed, without reading it.

Looking at 10,000 files takes as long as importing the rest of gitkb. So a command that somebody waits for has a second
process look while it imports, and this module itself imports next to nothing.
"""

import os
import struct
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

SUFFIXES = (".md", ".MD", ".Md")
DEFAULT_PAGES_DIR = "knowledge"

_SECOND = 10**9
_WORTH_A_PROCESS = 64 << 10  # The size of a folder itself, which grows with the names in it: about 1,000 pages.
_started: dict[str, int] = {}  # By folder, the pipe that its fingerprint will come through.


def scan(path: str, stamps: dict[str, int], prefix: str = "") -> bool:
    """Adds a number for each file under `path`, which changes when the file does. Gives whether it has no subfolder."""
    try:
        # Through a descriptor, the kernel does not walk the whole path again for each file.
        descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
    except (FileNotFoundError, NotADirectoryError):
        return True
    is_flat, recently = True, time.time_ns() - 3 * _SECOND
    try:
        for entry in os.scandir(descriptor):
            name = entry.name
            if name[0] == "." or not (name.isascii() or _is_text(name)):
                continue
            if name.endswith(SUFFIXES) and entry.is_file(follow_symlinks=False):
                try:
                    status = entry.stat()
                except FileNotFoundError:
                    continue
                changed = status.st_ctime_ns
                # A file system that counts whole seconds would hide a second edit within the same one.
                unsure = changed > recently and changed % _SECOND == 0
                stamps[prefix + name] = recently if unsure else changed + status.st_size
            elif entry.is_dir(follow_symlinks=False):
                is_flat = False
                scan(f"{path}/{name}", stamps, f"{prefix}{name}/")
    finally:
        os.close(descriptor)
    return is_flat


def fingerprint_of(stamps: dict[str, int]) -> str:
    names = zlib.crc32("/".join(stamps).encode(errors="replace"))
    packed = struct.pack(f"{len(stamps)}q", *stamps.values())
    return f"{len(stamps)}-{names:x}-{zlib.crc32(packed):x}-{zlib.adler32(packed):x}"


@contextmanager
def looking_ahead() -> Iterator[None]:
    """Starts on the pages before the config can say where they are. If they are elsewhere, nothing is lost.

    It forks, so it is for the start of a command, before there is any thread or open database.
    """
    folder = _large_pages_folder()
    child = _start(folder) if folder else None
    try:
        yield
    finally:
        while _started:
            os.close(_started.popitem()[1])
        if child:
            os.waitpid(child, 0)


def fingerprint_ahead(path: str) -> str | None:
    """What `looking_ahead` found for this folder. It is given once, since the folder may change afterwards."""
    if (pipe := _started.pop(path, None)) is None:
        return None
    with open(pipe, encoding="ascii") as answer:
        return answer.readline().strip() or None


def _large_pages_folder() -> str | None:
    try:
        root = os.getcwd()
        while not os.path.exists(f"{root}/.git") and root != os.path.dirname(root):
            root = os.path.dirname(root)
        folder = f"{root}/{DEFAULT_PAGES_DIR}"
        return folder if os.lstat(folder).st_size >= _WORTH_A_PROCESS else None
    except OSError:
        return None


def _start(folder: str) -> int | None:
    try:
        reading, writing = os.pipe()
        child = os.fork()
    except OSError:
        return None
    if child == 0:
        try:
            stamps: dict[str, int] = {}
            scan(folder, stamps)
            os.write(writing, f"{fingerprint_of(stamps)}\n".encode())
        finally:
            os._exit(0)
    os.close(writing)
    _started[folder] = reading
    return child


def _is_text(name: str) -> bool:
    """False for a name with bytes that are not UTF-8, which neither SQLite nor JSON can hold."""
    return not any("\ud800" <= character <= "\udfff" for character in name)
