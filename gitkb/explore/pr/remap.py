"""After a rebase or a squash, finds the commit that now holds what a vanished commit changed."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from gitkb.git.diffs import changed_paths
from gitkb.git.history import Commit
from gitkb.git.objects import patch_ids
from gitkb.git.patches import patches_of_commits
from gitkb.git.repository import Repository

_MOST_LINES = 100_000  # Of one commit's patch.
# A squash may rename a file that one of its commits changed, and must still show that file's lines.
_CHANGED_LINES = ("-U0", "--no-renames")
_ENOUGH_OF_THE_CHANGE = 0.5


class _Change(NamedTuple):
    """What a commit changed. A line is a hash of its text and its file."""

    files: set[str]
    added: set[int]
    removed: set[int]

    def shared_with(self, other: "_Change") -> int:
        return len(self.added & other.added) + len(self.removed & other.removed)


def successors(
    repo: Repository, wanted: Collection[str], vanished: Sequence[Commit], arrived: Sequence[Commit]
) -> dict[str, str]:
    """Gives the successor of each commit of `wanted` that has one. Both lists are newest first."""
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
    written = changed_paths(repo, commits)  # A binary file has no patch.
    deleted = changed_paths(repo, commits, removed=True)
    changes = {commit: _Change({*written[commit], *deleted[commit]}, set(), set()) for commit in commits}
    for commit, patches in patches_of_commits(repo, commits, overrides=_CHANGED_LINES, most_lines=_MOST_LINES):
        for patch in patches:
            for edit in patch.edits():
                changes[commit].added.update(_hashes(patch.path, edit.added))
                changes[commit].removed.update(_hashes(patch.path, edit.removed))
    return changes


def _hashes(path: str, lines: Sequence[str]) -> set[int]:
    return {hash((path, "".join(line.split()))) for line in lines if line.strip()}
