"""Measures how much of the code that came with a lesson is still there."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gitkb.git.diffs import added_lines
from gitkb.git.repository import Repository
from gitkb.recall.code.regions import MAX_FILE_BYTES
from gitkb.recall.model import Entry

_LINES_PER_HUNK = 40
_LINES_PER_COMMIT = 120
_COMMITS_PER_ENTRY = 3
_ENTRIES_AT_ONCE = 1000  # Their added lines are held in memory.
_FILES_AT_ONCE = 200
# What a formatter changes.
_LAYOUT = b" \t\r\n\"'`,;"


class _Contribution(NamedTuple):
    """What one commit added for one entry."""

    key: str
    commit: str


class _AddedLine(NamedTuple):
    contribution: _Contribution
    path: str | None  # As the file is named at HEAD; None if it is gone.
    text: bytes  # Without its layout.


def surviving_shares(
    repo: Repository, entries: Sequence[Entry], new_paths: Mapping[str, str | None]
) -> dict[str, float]:
    """Gives, by key, the share of a commit's added lines that HEAD holds: the best of the lesson's latest commits.

    `new_paths` maps a moved file to its name at HEAD, and a deleted one to None. An entry whose commits added nothing
    to its anchors is left out.
    """
    shares: dict[str, float] = {}
    for start in range(0, len(entries), _ENTRIES_AT_ONCE):
        lines = list(_lines_added_with(repo, entries[start : start + _ENTRIES_AT_ONCE], new_paths))
        added = Counter(line.contribution for line in lines)
        surviving = Counter(line.contribution for line in _still_at_head(repo, lines))
        for contribution, line_count in added.items():
            share = surviving[contribution] / line_count
            shares[contribution.key] = max(shares.get(contribution.key, 0), share)
    return shares


def _lines_added_with(
    repo: Repository, entries: Sequence[Entry], new_paths: Mapping[str, str | None]
) -> Iterator[_AddedLine]:
    entries_by_commit = _by_latest_commits(entries)
    # A partial clone would fetch the old contents from the network, one commit at a time.
    if not entries_by_commit or repo.is_partial:
        return
    for commit, hunks in added_lines(repo, entries_by_commit, _LINES_PER_HUNK):
        for entry in entries_by_commit[commit]:
            contribution = _Contribution(entry.key, commit)
            code: list[tuple[str, str]] = []
            for path, lines in hunks:
                if path in entry.anchors:
                    code.extend((path, line) for line in lines if _is_code(line))
            for path, line in code[:_LINES_PER_COMMIT]:
                yield _AddedLine(contribution, new_paths.get(path, path), _without_layout(line))


def _by_latest_commits(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    entries_by_commit: dict[str, list[Entry]] = {}
    for entry in entries:
        if not entry.anchors:
            continue
        for origin in entry.origins[-_COMMITS_PER_ENTRY:]:
            if origin.reachable:
                entries_by_commit.setdefault(origin.commit, []).append(entry)
    return entries_by_commit


def _still_at_head(repo: Repository, lines: Sequence[_AddedLine]) -> Iterator[_AddedLine]:
    lines_by_path: dict[str, list[_AddedLine]] = {}
    for line in lines:
        if line.path:
            lines_by_path.setdefault(line.path, []).append(line)
    paths = list(lines_by_path)
    for start in range(0, len(paths), _FILES_AT_ONCE):
        batch = paths[start : start + _FILES_AT_ONCE]
        blobs = repo.read_blobs([f"{repo.head}:{path}" for path in batch], MAX_FILE_BYTES)
        for path, data in zip(batch, blobs, strict=True):
            if data is None:  # A file too large to read gets no doubt.
                yield from lines_by_path[path]
                continue
            contents = _without_layout(data.decode(errors="replace"))
            yield from (line for line in lines_by_path[path] if line.text in contents)


def _without_layout(code: str) -> bytes:
    """Works on bytes, since one character beyond ASCII makes `str.translate` thirty times slower."""
    return code.encode().translate(None, _LAYOUT)


def _is_code(line: str) -> bool:
    """Blank lines and lone brackets survive any rewrite."""
    return bool(re.search(r"\w", line))
