"""Reads and writes files with limits, atomically, and never through a link that leaves their folder."""

import os
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedWriter
from itertools import count
from pathlib import Path

from gitkb.errors import GitkbError


def inside(root: Path, relative: str) -> Path:
    """Gives `root / relative`, unless `..` or a symbolic link leads out of `root` or into git's own files."""
    path = root / relative
    real = os.path.realpath(path)
    top = os.path.realpath(root)
    is_under_root = f"{real}{os.sep}".startswith(os.path.join(top, ""))
    parts = real[len(top) :].lower().split(os.sep)
    if not is_under_root or ".git" in parts:
        raise GitkbError(f"{relative} leads outside the work tree", hint="replace the link with a real file or folder")
    return path


def read_limited(path: Path, limit: int) -> bytes:
    with open(path, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        # A pipe has no size, and asking for the whole limit would allocate it.
        data = file.read(min(size or limit, limit) + 1)
    if len(data) > limit:
        raise GitkbError(f"{path} is over the limit of {size_label(limit)}", hint="split or shorten it")
    return data


def write_atomically(path: Path, data: bytes, mode: int | None = None) -> None:
    """A reader, or a crash, finds the old contents or the new and never a part."""
    temporary = temporary_for(path, os.getpid())
    try:
        with _created(temporary) as file:
            file.write(data)
        if mode is not None:
            temporary.chmod(mode)
        elif path.exists():
            temporary.chmod(path.stat().st_mode & 0o777)
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            temporary.unlink()
        raise


def _created(path: Path) -> BufferedWriter:
    """Opens a new file, never through a link. Its folder is nearly always there, and no old file in its way."""
    try:
        return open(path, "xb")
    except OSError:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        return open(path, "xb")


def remove_with_empty_folders(root: Path, name: str) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        (root / name).unlink()
    remove_empty_folders(root, name)


def remove_empty_folders(root: Path, name: str) -> None:
    """Removes the folders above a deleted file, up to the first that holds something else."""
    with suppress(OSError):
        for folder in Path(name).parents[:-1]:
            (root / folder).rmdir()


def temporary_for(path: Path, pid: int) -> Path:
    return path.with_name(f".{path.name[:60]}.{pid}.tmp")


def numbered(stem: str) -> Iterator[str]:
    """Yields the names to try for a new file: `stem`, `stem-2`, `stem-3` and so on."""
    yield stem
    yield from (f"{stem}-{number}" for number in count(2))


def size_label(size: int) -> str:
    return f"{size >> 20} MiB" if size >= 1 << 20 else f"{size >> 10} KiB"
