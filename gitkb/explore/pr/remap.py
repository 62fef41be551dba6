"""After a rebase or a squash, finds the commit that now holds what a vanished commit changed."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from gitkb.git.command import line_joined
from gitkb.git.history import Commit
from gitkb.git.objects import patch_ids
from gitkb.git.repository import Repository

_MAX_LINE_BYTES = 1024
_MAX_LINES_PER_COMMIT = 50_000
_ENOUGH_OF_THE_CHANGE = 0.5


class _Change(NamedTuple):
    """A line is a hash of its text and its file."""

    files: set[bytes]
    added: set[int]
    removed: set[int]

    def shared_with(self, other: "_Change") -> int:
        return len(self.added & other.added) + len(self.removed & other.removed)


def successors(
    repo: Repository, wanted: Collection[str], vanished: Sequence[Commit], arrived: Sequence[Commit]
) -> dict[str, str]:
    """For those of `wanted` that have one. Both lists are newest first."""
    commits = {commit.hash: commit for commit in (*vanished, *arrived)}
    ids = patch_ids(repo, commits)
    by_id = defaultdict(list)
    for commit in arrived:
        if commit.hash in ids:
            by_id[ids[commit.hash]].append(commit)
    found = {}
    for old in wanted:
        # A commit that was amended, or that met a conflict, keeps its author, date and subject.
        kept = [new for new in arrived if identity_of(new) == identity_of(commits[old])]
        twins = by_id.get(ids.get(old, ""), [])
        choices = [new for new in twins if new in kept] or twins or kept
        if choices:
            found[old] = choices[-1].hash
    rest = [old for old in wanted if old not in found]
    if rest:
        # A commit that was only rebased took in nothing.
        old_ids = {ids.get(commit.hash) for commit in vanished}
        grown = [commit for commit in arrived if commit.hash in ids and ids[commit.hash] not in old_ids]
        changes = _changes(repo, [commit.hash for commit in (*vanished, *grown)])
        for position, commit in enumerate(vanished):
            if commit.hash not in rest:
                continue
            holder = _squashed_into(commit, vanished[:position][::-1], grown, changes)
            if holder:
                found[commit.hash] = holder
    return found


def identity_of(commit: Commit) -> tuple[str, int, str]:
    return commit.author, commit.time, subject_of(commit)


def subject_of(commit: Commit) -> str:
    return commit.message.partition("\n")[0].strip()


def _squashed_into(
    old: Commit, later: Sequence[Commit], grown: Sequence[Commit], changes: dict[str, _Change]
) -> str | None:
    """`later` holds the vanished commits that came after `old`, oldest first."""
    own = changes[old.hash]
    touching = [new for new in reversed(grown) if own.files & changes[new.hash].files]
    if not touching:
        return None
    best = max(touching, key=lambda new: own.shared_with(changes[new.hash]))
    if own.shared_with(changes[best.hash]) >= _ENOUGH_OF_THE_CHANGE * own.shared_with(own):
        return best.hash
    quoting = [new for new in touching if subject_of(old) and subject_of(old) in new.message]
    if quoting:
        return quoting[0].hash
    # The next commit of the same squash may have rewritten every line. Then the change went where that one did.
    for position, other in enumerate(later):
        if not own.added.isdisjoint(changes[other.hash].removed):
            return _squashed_into(other, later[position + 1 :], grown, changes)
    return None


def _changes(repo: Repository, commits: Sequence[str]) -> dict[str, _Change]:
    changes = {commit: _Change(set(), set(), set()) for commit in commits}
    starts = {commit.encode(): change for commit, change in changes.items()}
    arguments = ("-c", "core.bigFileThreshold=1m", "diff-tree", "--stdin", "--root", "-p", "-U0")
    change, file, in_hunk = _Change(set(), set(), set()), b"", False
    for line in repo.git.stream(*arguments, separator=b"\n", limit=_MAX_LINE_BYTES, stdin=line_joined(commits)):
        if line in starts:
            change = starts[line]
        elif line.startswith(b"diff --git "):
            file, in_hunk = line, False
            change.files.add(file)
        elif line.startswith(b"@@"):
            in_hunk = True
        elif in_hunk and line[:1] in (b"+", b"-"):
            text = b"".join(line[1:].split())
            lines = change.added if line[:1] == b"+" else change.removed
            if text and len(lines) < _MAX_LINES_PER_COMMIT:
                lines.add(hash((file, text)))
    return changes
