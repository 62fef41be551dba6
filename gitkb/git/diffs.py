"""What many commits changed, read from one git process instead of one for each commit."""

from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from gitkb.git.command import line_joined
from gitkb.git.patches import path_in
from gitkb.git.repository import Repository

_DIFF_TREE = ("diff-tree", "--stdin", "--root", "-r", "--diff-merges=first-parent", "--no-color", "--no-abbrev")
_MAX_LINE_BYTES = 4096
_MAX_HUNKS_PER_COMMIT = 200
_RENAME_LIMIT = 1000


class LineRun(NamedTuple):
    """Lines that stand together in one file."""

    path: str
    lines: list[str]


class Touched(NamedTuple):
    paths: set[str]
    added_or_removed: set[str]


def changed_paths(repo: Repository, commits: Collection[str], *, removed: bool = False) -> dict[str, list[str]]:
    """Gives the paths that each commit added or changed, or else removed. A blobless clone fetches nothing for it."""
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


def renames(repo: Repository, commits: Collection[str]) -> dict[str, dict[str, str]]:
    """Gives, for each commit, the new path of each file that it renamed, by its old one."""
    renamed: dict[str, dict[str, str]] = {commit: {} for commit in commits}
    arguments = (*_DIFF_TREE, "--raw", "-z", "-M", f"-l{_RENAME_LIMIT}", "--diff-filter=R")
    fields = iter(repo.git.run(*arguments, stdin=line_joined(commits)).decode(errors="replace").split("\0")[:-1])
    current: dict[str, str] = {}
    for field in fields:
        if field.startswith(":"):
            old_path, new_path = islice(fields, 2)
            current[old_path] = new_path
        else:
            current = renamed[field.strip()]
    return renamed


def touched_files(repo: Repository, old_tip: str, new_tip: str, commits: Collection[str]) -> Touched:
    """Compares the tips, and each commit between them with its parent. What a merge did shows in the tips."""
    touched = Touched(paths=set(), added_or_removed=set())
    if not commits:
        return touched
    options = ("--stdin", "--root", "-r", "-z", "--no-renames", "--no-commit-id", "--name-status")
    comparisons = line_joined([*commits, f"{new_tip} {old_tip}"])
    fields = repo.git.run("diff-tree", *options, stdin=comparisons).decode(errors="replace").split("\0")
    for status, path in zip(fields[::2], fields[1::2], strict=False):
        touched.paths.add(path)
        if status in ("A", "D"):
            touched.added_or_removed.add(path)
    return touched


def added_lines(repo: Repository, commits: Collection[str], most: int) -> Iterator[tuple[str, list[LineRun]]]:
    """Yields each commit with its runs of added lines, cut at `most` lines each."""
    settings = ("-c", "core.bigFileThreshold=1m", "-c", "core.quotePath=false")
    patch = ("-p", "-U0", "-M", "--no-prefix", "--no-ext-diff", "--no-textconv", "--diff-algorithm=myers")
    lines = repo.git.stream(
        *settings, *_DIFF_TREE, *patch, separator=b"\n", limit=_MAX_LINE_BYTES, stdin=line_joined(commits)
    )
    starts = {commit.encode() for commit in commits}
    commit, path = "", ""
    hunks: list[LineRun] = []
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
                hunks.append(LineRun(path, run))
        elif run is None:
            if line.startswith(b"+++ "):
                path = path_in(line) or ""
        elif line.startswith(b"+") and len(run) < most:
            run.append(line[1:].decode(errors="replace"))
    if commit:
        yield commit, hunks
