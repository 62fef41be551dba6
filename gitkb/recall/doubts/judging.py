"""Works out a lesson's doubts from history and from the code at HEAD."""

from collections.abc import Mapping, Sequence

from gitkb.recall.doubts.drift import surviving_shares
from gitkb.recall.doubts.lagging import moves_at_head, verdicts_at_head
from gitkb.recall.doubts.standing import Standing, standings
from gitkb.recall.doubts.verdicts import Verdicts, read_verdicts
from gitkb.recall.index import Index
from gitkb.recall.index.history import Move
from gitkb.recall.model import Doubt, Entry, Judgement

_LARGELY_CHANGED_BELOW = 0.4


def judge(index: Index, entries: Sequence[Entry]) -> dict[str, Judgement]:
    """Gives a judgement of each entry, by key."""
    verdicts_by_tip = _verdicts_by_tip(index, entries)
    moves = moves_at_head(index)
    new_paths = {old_path: move.new_path for old_path, move in moves.items()}
    local_entries = [entry for entry in entries if not entry.tip]
    standing_by_key = standings(index.project, local_entries, new_paths)
    displaced = [entry for entry in local_entries if not standing_by_key.get(entry.key, Standing()).is_in_place]
    shares = surviving_shares(index.project.repo, displaced, new_paths)
    judged = {}
    for entry in entries:
        standing = standing_by_key.get(entry.key, Standing())
        doubts = _doubts_from_verdicts(entry, verdicts_by_tip[entry.tip])
        # A revert takes the code with it, and another branch has its own files.
        if not doubts and standing.undone_in:
            doubts["undone"] = f"undone, as {standing.undone_in} has lost its fix, so the mistake may be back"
        elif "reverted" not in doubts and not entry.tip:
            doubts |= _doubts_from_code(entry, moves, shares.get(entry.key, 1))
        files = standing.files | {new_paths.get(path) or path for path in entry.anchors}
        judged[entry.key] = Judgement(doubts, sorted(files))
    return judged


def superseding_commit(index: Index, entry: Entry) -> str | None:
    return _verdicts_by_tip(index, [entry])[entry.tip].superseding(entry)


def _verdicts_by_tip(index: Index, entries: Sequence[Entry]) -> dict[str | None, Verdicts]:
    """Gives the verdicts of HEAD under None, and adds to them those of each other worktree under its tip."""
    repo = index.project.repo
    ours = verdicts_at_head(index)
    by_tip: dict[str | None, Verdicts] = {None: Verdicts(index.project, repo.head or "HEAD", ours)}
    for tip in {entry.tip for entry in entries if entry.tip}:
        unmerged = [tip, f"^{repo.head}"] if repo.head else [tip]
        by_tip[tip] = Verdicts(index.project, tip, [*ours, *read_verdicts(repo, unmerged)])
    return by_tip


def _doubts_from_verdicts(entry: Entry, verdicts: Verdicts) -> dict[Doubt, str]:
    doubts: dict[Doubt, str] = {}
    revert = verdicts.reverting(entry)
    if revert:
        doubts["reverted"] = f"reverted by commit {revert[:7]}"
    successor = verdicts.superseding(entry)
    if successor:
        doubts["superseded"] = f"superseded by commit {successor[:7]}"
    elif entry.retired_as:
        doubts["superseded"] = f"superseded, as its status is '{entry.retired_as}'"
    return doubts


def _doubts_from_code(entry: Entry, moves: Mapping[str, Move], surviving_share: float) -> dict[Doubt, str]:
    if _has_lost_its_files(entry, moves):
        first, *others = entry.anchors
        if others:
            return {"gone": f"gone, as {first} and its other files no longer exist"}
        return {"gone": f"gone, as {first} no longer exists"}
    if surviving_share < _LARGELY_CHANGED_BELOW:
        return {"changed": f"changed, as {1 - surviving_share:.0%} of its code is now different"}
    return {}


def _has_lost_its_files(entry: Entry, moves: Mapping[str, Move]) -> bool:
    if not entry.anchors:
        return False
    removing_commits = set()
    for path in entry.anchors:
        move = moves.get(path)
        if move is None or move.new_path is not None:
            return False
        removing_commits.add(move.removed_by)
    # A page written by hand may name a file that git never had, such as an ignored one.
    if not entry.origins and not any(removing_commits):
        return False
    # If its own commits removed them, the lesson says why.
    own_commits = {origin.commit for origin in entry.origins}
    return not removing_commits <= own_commits
