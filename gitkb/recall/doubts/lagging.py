"""Reads what history says of moves and verdicts at HEAD, also from an index that is still at an earlier commit."""

import os

from gitkb.recall.doubts.verdicts import read_verdicts
from gitkb.recall.index import Index
from gitkb.recall.index.history import Move, load_moves, load_verdicts
from gitkb.recall.model import Verdict


def verdicts_at_head(index: Index) -> list[Verdict]:
    repo = index.project.repo
    tip = _lagging_tip(index)
    newer = read_verdicts(repo, [repo.head or "HEAD", f"^{tip}"]) if tip else ()
    return [*load_verdicts(index), *newer]


def moves_at_head(index: Index) -> dict[str, Move]:
    tip = _lagging_tip(index)
    moves = load_moves(index)
    if not tip:
        return moves
    newer = _moves_since(index, tip)
    followed = {old_path: newer.get(move.new_path or "", move) for old_path, move in moves.items()}
    return newer | followed


def _lagging_tip(index: Index) -> str | None:
    """Ask before reading the index, which another process may advance meanwhile."""
    head = index.project.repo.head
    tip = index.checkpoint("tip")
    return tip if head and tip != head else None


def _moves_since(index: Index, tip: str) -> dict[str, Move]:
    repo = index.project.repo
    listing = repo.git.run("diff-tree", "-r", "-z", "-M", "--name-status", "--diff-filter=DR", tip, "HEAD")
    fields = iter(os.fsdecode(listing).split("\0")[:-1])
    moves = {}
    for status in fields:
        old_path = next(fields)
        moves[old_path] = Move(None, repo.head) if status == "D" else Move(next(fields), None)
    return moves
