"""How much of the code that came with a lesson is still there."""

import re
from collections.abc import Mapping, Sequence

from gitkb.git.diffs import added_lines
from gitkb.git.repository import Repository
from gitkb.recall.model import Entry

MAX_FILE_BYTES = 1 << 20
_LINES_PER_HUNK = 40
_LINES_PER_COMMIT = 120
_COMMITS_PER_ENTRY = 3
_FILES_AT_ONCE = 200
# What a formatter changes.
_LAYOUT = str.maketrans("", "", " \t\r\n\"'`,;")


def surviving_shares(repo: Repository, entries: Sequence[Entry], moves: Mapping[str, str | None]) -> dict[str, float]:
    """By key, the share of a commit's added lines that HEAD still holds: the best among the lesson's latest commits.

    An entry whose commits added nothing to its anchors is left out.
    """
    by_commit: dict[str, list[Entry]] = {}
    for entry in entries:
        for origin in entry.origins[-_COMMITS_PER_ENTRY:] if entry.anchors else ():
            if origin.reachable:
                by_commit.setdefault(origin.commit, []).append(entry)
    # A partial clone would fetch the old contents from the network, one commit at a time.
    if not by_commit or repo.is_partial:
        return {}
    by_file: dict[str | None, list[tuple[str, str, str]]] = {}
    totals: dict[tuple[str, str], int] = {}
    for commit, hunks in added_lines(repo, by_commit, _LINES_PER_HUNK):
        for entry in by_commit[commit]:
            added = [(path, line) for path, lines in hunks if path in entry.anchors for line in lines if _is_code(line)]
            for path, line in added[:_LINES_PER_COMMIT]:
                by_file.setdefault(moves.get(path, path), []).append((entry.key, commit, line.translate(_LAYOUT)))
                totals[entry.key, commit] = totals.get((entry.key, commit), 0) + 1
    kept = dict.fromkeys(totals, 0)
    paths = [path for path in by_file if path]
    for start in range(0, len(paths), _FILES_AT_ONCE):
        batch = paths[start : start + _FILES_AT_ONCE]
        blobs = repo.read_blobs([f"{repo.head}:{path}" for path in batch], MAX_FILE_BYTES)
        for path, data in zip(batch, blobs, strict=True):
            now = None if data is None else data.decode(errors="replace").translate(_LAYOUT)
            for key, commit, line in by_file[path]:
                kept[key, commit] += now is None or line in now  # A file too large to read gets no doubt.
    shares: dict[str, float] = {}
    for (key, commit), total in totals.items():
        shares[key] = max(shares.get(key, 0), kept[key, commit] / total)
    return shares


def _is_code(line: str) -> bool:
    """Blank lines and lone brackets survive any rewrite."""
    return bool(re.search(r"\w", line))
