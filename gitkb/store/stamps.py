"""Notices that a Markdown file has changed, without reading it."""

import os
import struct
import time
import zlib

SUFFIXES = (".md", ".MD", ".Md")

_SECOND = 10**9
# Two edits this close together can get the same time stamp.
_FINE_TICK = _SECOND // 50
_COARSE_TICK = 3 * _SECOND
_FITS_SQLITE = (1 << 63) - 1


def stamp_of(status: os.stat_result, now: int) -> int:
    """Gives a number that changes when the file does. `now` is `time.time_ns()` from before `status` was taken.

    A file so fresh that its next edit could hide in the same tick gets a number that will not come again.
    """
    modified = status.st_mtime_ns
    # Where ctime is the last change, it shows an edit that put mtime back. Where it is the creation, it does no harm.
    changed = status.st_ctime_ns
    is_recent = changed > now - _COARSE_TICK or modified > now - _COARSE_TICK
    if is_recent and (_is_in_current_tick(modified, now) or _is_in_current_tick(changed, now)):
        return now
    return (3 * modified + changed + status.st_size) & _FITS_SQLITE


def _is_in_current_tick(moment: int, now: int) -> bool:
    tick = _FINE_TICK if moment % _SECOND else _COARSE_TICK
    return now - tick < moment < now + _COARSE_TICK


def path_stamp(path: str | os.PathLike[str]) -> int | None:
    """Gives the stamp of a file or of a folder's listing, or None if it is not there."""
    now = time.time_ns()
    try:
        return stamp_of(os.stat(path), now)
    except OSError:
        return None


def scan(path: str, stamps: dict[str, int], prefix: str = "") -> bool:
    """Adds the stamp of each Markdown file under `path`. Gives whether it has no subfolder."""
    now = time.time_ns()
    try:
        entries = os.scandir(path)
    except (FileNotFoundError, NotADirectoryError):
        return True
    is_flat = True
    with entries:
        for entry in entries:
            name = entry.name
            if name[0] == "." or not (name.isascii() or _is_text(name)):
                continue
            if name.endswith(SUFFIXES) and entry.is_file(follow_symlinks=False):
                try:
                    stamps[prefix + name] = stamp_of(entry.stat(), now)
                except FileNotFoundError:
                    continue
            elif entry.is_dir(follow_symlinks=False):
                is_flat = False
                scan(entry.path, stamps, f"{prefix}{name}/")
    return is_flat


def fingerprint_of(stamps: dict[str, int]) -> str:
    names = zlib.crc32("/".join(stamps).encode(errors="replace"))
    packed = struct.pack(f"{len(stamps)}q", *stamps.values())
    return f"{len(stamps)}-{names:x}-{zlib.crc32(packed):x}-{zlib.adler32(packed):x}"


def _is_text(name: str) -> bool:
    """Rules out a name with bytes that are not UTF-8, which neither SQLite nor JSON can hold."""
    return not any("\ud800" <= character <= "\udfff" for character in name)
