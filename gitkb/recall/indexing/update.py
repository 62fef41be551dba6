"""Brings the index in step with the pages, the history and the other worktrees, reading only what changed."""

from collections.abc import Sequence
from typing import NamedTuple

from gitkb.git.repository import Worktree
from gitkb.lessons.state.catalog import catalog_version
from gitkb.lessons.state.pending import added_by_hand
from gitkb.recall.index import Index
from gitkb.recall.index.history import add_verdicts, forget_all_commits, forget_commits, recorded_commits
from gitkb.recall.indexing.entries import reindex_changed, reindex_commits
from gitkb.recall.indexing.moves import adds_or_removes_files, follow_moves
from gitkb.recall.model import ELSEWHERE
from gitkb.recall.verdicts import read_verdicts

_MAX_COMMITS_FORGOTTEN = 100  # Each costs a git process. With more, history is read afresh.


class _Start(NamedTuple):
    """Where to go on reading history from."""

    commit: str | None  # The tip that was indexed last; None if all of history must be read.
    is_ancestor: bool = False  # Whether HEAD still reaches it.


def update(index: Index, siblings: Sequence[Worktree]) -> None:
    """Call it inside `writing`."""
    repo = index.project.repo
    start = _rewind(index)
    entries_changed = _follow_lessons(index, start.commit)
    _follow_siblings(index, siblings)
    _follow_verdicts(index, start.commit)
    if entries_changed or not start.is_ancestor or adds_or_removes_files(repo, f"{start.commit}..{repo.head}"):
        follow_moves(index, start.commit)
    index.forget_doubts()
    index.set_checkpoint("tip", repo.head or "")
    index.set_checkpoint("shape", repo.history_shape)


def _rewind(index: Index) -> _Start:
    """Forgets what the commits that HEAD no longer reaches had said."""
    repo = index.project.repo
    head = repo.head
    tip = index.checkpoint("tip")
    if not head or not tip or index.checkpoint("shape") != repo.history_shape:
        return _start_over(index)
    if tip == head:
        return _Start(tip, is_ancestor=True)
    listing = repo.git.attempt("rev-list", tip, f"^{head}", "--")
    if listing.returncode != 0:  # The old tip has been pruned.
        return _start_over(index)
    left_behind = listing.stdout.decode().split()
    to_forget = recorded_commits(index).intersection(left_behind)
    if len(to_forget) > _MAX_COMMITS_FORGOTTEN:
        return _start_over(index)
    # A wrong clock can make git list a commit that is still here.
    if any(repo.is_ancestor(commit, head) for commit in to_forget):
        return _start_over(index)
    forget_commits(index, to_forget)
    return _Start(tip, is_ancestor=not left_behind)


def _start_over(index: Index) -> _Start:
    forget_all_commits(index)
    return _Start(None)


def _follow_lessons(index: Index, since: str | None) -> bool:
    """Indexes this worktree's pages and pending lessons, and tells whether any entry was written."""
    project = index.project
    files = ascii((catalog_version(project), project.config.file.text, added_by_hand(project)))
    if since and index.checkpoint("files") == files:
        return reindex_commits(index, since)
    index.set_checkpoint("files", files)
    return reindex_changed(index)


def _follow_siblings(index: Index, siblings: Sequence[Worktree]) -> None:
    """Reads the entries of other worktrees afresh, since they are few."""
    for key in index.entry_keys(f"{ELSEWHERE} "):
        index.remove(key)
    if not siblings:
        return
    from gitkb.recall.indexing.siblings import sibling_documents

    for document in sibling_documents(index.project, siblings):
        index.add(document)


def _follow_verdicts(index: Index, since: str | None) -> None:
    repo = index.project.repo
    if not repo.head or repo.head == since:
        return
    revisions = [repo.head, f"^{since}"] if since else [repo.head]
    add_verdicts(index, read_verdicts(repo, revisions))
