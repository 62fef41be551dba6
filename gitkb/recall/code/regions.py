"""The lines of a file that somebody reads or changes."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from gitkb.errors import GitkbError
from gitkb.store.project import Project

MAX_FILE_BYTES = 1 << 20
MAX_SPANS = 100
_MAX_LINES_QUOTED = 300
_LINE_SUFFIX = r"(?s)(.+?)(?::|#L)(\d{1,9})(?:[-,]L?(\d{1,9})|:\d+)?:?"


class Span(NamedTuple):
    lines: range  # Counted from 1.
    is_between: bool = False  # New lines go between these two, which stay as they are.


class Region(NamedTuple):
    path: str
    lines: Sequence[str]  # The whole file, before the change.
    spans: Sequence[Span]
    written: Sequence[str] | None = None  # The lines that a change adds; None if the file is only looked at.

    def code(self) -> list[str]:
        """Gives the lines in question, old and new."""
        old: list[str] = []
        for span in self.spans:
            if not span.is_between:
                old += self.lines[span.lines.start - 1 : span.lines.stop - 1]
        return [*old[:_MAX_LINES_QUOTED], *(self.written or ())[:_MAX_LINES_QUOTED]]


def text_of(project: Project, path: str) -> str:
    """Gives "" for a file that is missing, unreadable or too large. Its lessons are then ranked without lines."""
    with suppress(GitkbError, OSError):
        return project.read_text(path, MAX_FILE_BYTES) or ""
    return ""


def looked_at(project: Project, path: str, ranges: Iterable[range]) -> Region:
    lines = text_of(project, path).split("\n")
    inside = [range(max(each.start, 1), min(each.stop, len(lines) + 1)) for each in ranges]
    return Region(path, lines, [Span(each) for each in inside if each][:MAX_SPANS])


def split_line_numbers(project: Project, names: Iterable[str]) -> tuple[list[str], list[Region]]:
    """Reads `FILE:LINE` and ranges, also as compilers, git or forges write them, if no file is so named."""
    paths = []
    ranges_by_path: dict[str, list[range]] = {}
    for name in names:
        numbered = re.fullmatch(_LINE_SUFFIX, name)
        if not numbered or (project.root / name).exists():
            paths.append(name)
            continue
        first, last = sorted([int(numbered[2]), int(numbered[3] or numbered[2])])
        paths.append(numbered[1])
        ranges_by_path.setdefault(numbered[1], []).append(range(first, last + 1))
    regions = [looked_at(project, path, ranges) for path, ranges in ranges_by_path.items()]
    for region in regions:
        if not region.spans or not any(region.lines):
            project.reporter.warn(f"found no such line in {region.path}, so its lessons are not ranked by their lines")
    return paths, regions
