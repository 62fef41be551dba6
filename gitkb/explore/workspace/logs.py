"""Whole logs: naming them, and reading them in flat memory however large they are."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from gitkb.explore.workspace import clock
from gitkb.explore.workspace.exploration import Exploration
from gitkb.explore.workspace.state import CiRun
from gitkb.store.files import numbered
from gitkb.text.plain import printable, shorten, unix_lines
from gitkb.text.tokens import slug

CHUNK = 1 << 20
_EXCERPT_BYTES = 8 << 10
_EXCERPT_LINES = 15
_EXCERPT_WIDTH = 300


def new_log(exploration: Exploration, owner: str, label: str, suffix: str = ".log") -> str:
    """Creates `log/<owner>-<time>-<label>.log` under a name that nobody else has, and gives its relative path."""
    stem = f"log/{owner}-{clock.now():%Y%m%dT%H%M%SZ}-{slug(label, 40) or 'run'}"
    exploration.path("log").mkdir(exist_ok=True)
    for name in numbered(stem):
        with suppress(FileExistsError):
            exploration.path(name + suffix).touch(exist_ok=False)
            break
    return exploration.relative(name + suffix)


def head_and_tail(log: Path) -> list[str]:
    with open(log, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        data = file.read(_EXCERPT_BYTES)
        file.seek(max(size - _EXCERPT_BYTES, len(data)))
        whole = size <= 2 * _EXCERPT_BYTES
        data += (b"" if whole else b"\n") + file.read(_EXCERPT_BYTES)
    text = printable(unix_lines(data.decode(errors="replace")))
    lines = [shorten(line, _EXCERPT_WIDTH) for line in text.splitlines()]
    if whole and len(lines) <= 2 * _EXCERPT_LINES:
        return lines
    kept = min(_EXCERPT_LINES, len(lines) // 2) or 1
    return [*lines[:kept], "[…]", *lines[-kept:]]


def count_lines_with(log: Path, words: Sequence[str]) -> int:
    """Counts the lines that hold any of the words, in any ASCII letter case."""
    needles = [word.encode().lower() for word in words]
    longest = max(map(len, needles))
    total, unfinished = 0, b""
    with open(log, "rb") as file:
        while chunk := file.read(CHUNK):
            # Without its zero bytes, a log that Windows saved as UTF-16 reads like any other.
            lines, newline, unfinished = (unfinished + chunk.lower().replace(b"\0", b"")).rpartition(b"\n")
            total += len({end for needle in needles for end in _ends_of_lines_with(needle, lines + newline)})
            # A line may be longer than memory. Keep only its hit, or else the end, where a word may have begun.
            unfinished = next((needle for needle in needles if needle in unfinished), unfinished[-longest:])
    return total + any(needle in unfinished for needle in needles)


def _ends_of_lines_with(needle: bytes, lines: bytes) -> Iterator[int]:
    found = lines.find(needle)
    while found >= 0:
        end = lines.index(b"\n", found)
        yield end
        found = lines.find(needle, end + 1)


def against_baseline(runs: Sequence[CiRun]) -> Iterator[tuple[CiRun, int]]:
    """Yields each run, with how many more warnings it has than the first counted run of its workflow."""
    baselines: dict[str, int] = {}
    for run in runs:
        yield run, run.warnings - baselines.setdefault(run.workflow, run.warnings)
