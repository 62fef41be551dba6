"""Reads git's patches as records, with options that a user's diff settings cannot alter."""

import codecs
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby, islice
from typing import NamedTuple

from gitkb.git.command import line_joined
from gitkb.git.repository import Repository

CONTEXT_LINES = 4
_SETTINGS = ("-c", "core.bigFileThreshold=1m", "-c", "core.quotePath=false", "-c", "diff.suppressBlankEmpty=false")
_PATCH = ("-r", "-p", f"-U{CONTEXT_LINES}", "-M", "--no-prefix", "--no-color", "--no-ext-diff", "--no-textconv")
_ALGORITHM = ("--diff-algorithm=myers", "--indent-heuristic", "--ignore-submodules")
_MAX_LINE_BYTES = 4096
_MAX_LINES_PER_COMMIT = 20_000
_NO_FILE = "/dev/null"


class Section(NamedTuple):
    """What follows one `@@`."""

    start: int  # The number of its first line in the new file.
    lines: list[str]  # Each starts with "+", "-" or " ".


class Edit(NamedTuple):
    """A run of changed lines."""

    old_line: int  # Its first line in the old file; for an insertion, the line that follows.
    removed: list[str]
    added: list[str]


class Patch(NamedTuple):
    """The change to one text file."""

    old_path: str | None  # None for a new file.
    new_path: str | None  # None for a deleted one.
    sections: list[Section]

    @property
    def path(self) -> str:
        return self.new_path or self.old_path or ""

    def edits(self) -> Iterator[Edit]:
        growth = 0
        for section in self.sections:
            old_line = section.start - growth
            for is_context, run in groupby(section.lines, lambda line: line.startswith(" ")):
                lines = list(run)
                if is_context:
                    old_line += len(lines)
                    continue
                removed = [line[1:] for line in lines if line.startswith("-")]
                added = [line[1:] for line in lines if line.startswith("+")]
                yield Edit(old_line, removed, added)
                old_line += len(removed)
                growth += len(added) - len(removed)


def read_patches(repo: Repository, command: str, *arguments: str, most_lines: int | None = None) -> list[Patch]:
    """Runs `diff`, `diff-index` or `diff-tree`."""
    return _parse(islice(_patch_lines(repo, command, *arguments), most_lines))


def patches_of_commits(
    repo: Repository,
    commits: Collection[str],
    pathspecs: Collection[str] = (),
    *,
    overrides: Collection[str] = (),
    most_lines: int = _MAX_LINES_PER_COMMIT,
) -> Iterator[tuple[str, list[Patch]]]:
    """Yields the start of what each commit changed against its first parent. The hashes must be full ones."""
    options = (
        "--stdin",
        "--root",
        "--always",
        "--diff-merges=first-parent",
        "--no-abbrev",
        *overrides,
        "--",
        *pathspecs,
    )
    starts = {commit.encode() for commit in commits}
    commit = ""
    lines: list[bytes] = []
    for line in _patch_lines(repo, "diff-tree", *options, stdin=line_joined(commits)):
        if line in starts:
            if commit:
                yield commit, _parse(lines)
            commit, lines = line.decode(), []
        elif len(lines) < most_lines:
            lines.append(line)
    if commit:
        yield commit, _parse(lines)


def _patch_lines(repo: Repository, command: str, *arguments: str, stdin: bytes = b"") -> Iterator[bytes]:
    options = (*_SETTINGS, command, *_PATCH, *_ALGORITHM, *arguments)
    return repo.git.stream(*options, separator=b"\n", limit=_MAX_LINE_BYTES, stdin=stdin)


def _parse(lines: Iterable[bytes]) -> list[Patch]:
    patches: list[Patch] = []
    old_path = None
    section = None
    for line in lines:
        if line.startswith(b"diff --git "):
            section = None
        elif line.startswith(b"@@"):
            section = Section(_first_new_line(line), [])
            patches[-1].sections.append(section)
        elif section:
            if line.startswith((b"+", b"-", b" ")):
                section.lines.append((line[:1] + line[1:].removeprefix(codecs.BOM_UTF8)).decode(errors="replace"))
        elif line.startswith(b"--- "):
            old_path = path_in(line)
        elif line.startswith(b"+++ "):
            patches.append(Patch(old_path, path_in(line), []))
    return patches


def _first_new_line(header: bytes) -> int:
    return max(int(re.findall(rb"\+(\d+)", header)[0]), 1)


def path_in(header: bytes) -> str | None:
    """Reads a `---` or `+++` line."""
    name = header[4:].removesuffix(b"\t")
    if name.startswith(b'"'):
        name = codecs.escape_decode(name[1:-1])[0]
    path = name.decode(errors="replace")
    return None if path == _NO_FILE else path
