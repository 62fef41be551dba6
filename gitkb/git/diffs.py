"""What many commits changed, read from one git process instead of one for each commit."""

import codecs
from collections.abc import Collection, Iterator
from itertools import islice

from gitkb.git.command import line_joined
from gitkb.git.repository import Repository

_DIFF_TREE = ("diff-tree", "--stdin", "--root", "-r", "--diff-merges=first-parent", "--no-color", "--no-abbrev")
_MAX_LINE_BYTES = 4096
_MAX_HUNKS_PER_COMMIT = 200

Hunk = tuple[str, list[str]]


def changed_paths(repo: Repository, commits: Collection[str], *, removed: bool = False) -> dict[str, list[str]]:
    """The paths that each commit added or changed, or else removed. A blobless clone fetches nothing for it."""
    paths: dict[str, list[str]] = {commit: [] for commit in commits}
    arguments = (*_DIFF_TREE, "--raw", "-z", "--no-renames", f"--diff-filter={'D' if removed else 'd'}")
    records = repo.git.stream(*arguments, separator=b"\0", limit=_MAX_LINE_BYTES, stdin=line_joined(commits))
    current: list[str] = []
    for record in records:
        if record.startswith(b":"):
            current.extend(path.decode(errors="replace") for path in islice(records, 1))
        else:
            current = paths[record.decode().strip()]
    return paths


def added_lines(repo: Repository, commits: Collection[str], most: int) -> Iterator[tuple[str, list[Hunk]]]:
    """For each commit, its runs of added lines as (path, lines), with at most `most` lines of each run."""
    settings = ("-c", "core.bigFileThreshold=1m", "-c", "core.quotePath=false")
    patch = ("-p", "-U0", "-M", "--no-prefix", "--no-ext-diff", "--no-textconv", "--diff-algorithm=myers")
    lines = repo.git.stream(
        *settings, *_DIFF_TREE, *patch, separator=b"\n", limit=_MAX_LINE_BYTES, stdin=line_joined(commits)
    )
    starts = {commit.encode() for commit in commits}
    commit, path = "", ""
    hunks: list[Hunk] = []
    run: list[str] | None = None
    for line in lines:
        if line in starts:
            if commit:
                yield commit, hunks
            commit, hunks, run = line.decode(), [], None
        elif line.startswith(b"diff --git "):
            run = None
        elif line.startswith(b"@@"):
            run = []
            if len(hunks) < _MAX_HUNKS_PER_COMMIT:
                hunks.append((path, run))
        elif run is None:
            if line.startswith(b"+++ "):
                path = _unquoted(line[4:].removesuffix(b"\t"))
        elif line.startswith(b"+") and len(run) < most:
            run.append(line[1:].decode(errors="replace"))
    if commit:
        yield commit, hunks


def _unquoted(path: bytes) -> str:
    if path.startswith(b'"'):
        path = codecs.escape_decode(path[1:-1])[0]
    return path.decode(errors="replace")
