"""Brings the index in step with the pages, the history and the other worktrees, reading only what changed."""

from collections.abc import Mapping, Sequence

from gitkb.git.diffs import Touched, touched_files
from gitkb.git.repository import Worktree
from gitkb.lessons.state.catalog import catalog_version
from gitkb.recall.doubts.verdicts import read_verdicts
from gitkb.recall.index import Index
from gitkb.recall.index.history import add_verdicts, forget_all_commits, forget_commits, is_verdict_target, load_moves
from gitkb.recall.indexing.entries import hand_added, reindex_changed, reindex_commits
from gitkb.recall.model import ELSEWHERE
from gitkb.store.journeys import Journey, journey


def update(index: Index, siblings: Sequence[Worktree], documents: Mapping[str, int]) -> None:
    """Call it inside `writing`. `documents` holds the stamp of each of the team's own, by path."""
    repo = index.project.repo
    way = _rewind(index)
    touched = _touched_on(index, way)
    has_tree_changed = touched is None or bool(touched.added_or_removed)
    entries_changed = _follow_lessons(index, way)
    _follow_siblings(index, siblings)
    _follow_verdicts(index, way)
    if documents or index.checkpoint("documents"):
        from gitkb.recall.indexing.team_documents import follow_documents

        entries_changed |= follow_documents(index, documents, has_tree_changed=has_tree_changed)
    if entries_changed or has_tree_changed:
        _follow_moves(index, way)
    if touched is None:
        index.forget_doubts()
    else:
        index.forget_doubts_about(touched.paths)
    index.set_checkpoint("tip", repo.head or "")
    index.set_checkpoint("shape", repo.history_shape)


def _touched_on(index: Index, way: Journey | None) -> Touched | None:
    """Gives None unless HEAD has only moved forward."""
    repo = index.project.repo
    old_tip = index.checkpoint("tip")
    if way is None or way.lost or not old_tip or not repo.head:
        return None
    return touched_files(repo, old_tip, repo.head, way.gained)


def _rewind(index: Index) -> Journey | None:
    """Forgets what the commits that HEAD no longer reaches had said. Gives None if all of history must be read."""
    repo = index.project.repo
    tip = index.checkpoint("tip")
    way = None
    if repo.head and tip and index.checkpoint("shape") == repo.history_shape:
        way = journey(index.project, tip, repo.head)
    if way is None:
        forget_all_commits(index)
    else:
        forget_commits(index, way.lost)
    return way


def _follow_lessons(index: Index, way: Journey | None) -> bool:
    """Indexes this worktree's pages and pending lessons, and tells whether any entry was written."""
    project = index.project
    files = ascii((catalog_version(project), project.config.file.text, hand_added(index)))
    if way and not way.lost and index.checkpoint("files") == files:
        return reindex_commits(index, way.gained)
    index.set_checkpoint("files", files)
    index.forget_doubts()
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


def _follow_verdicts(index: Index, way: Journey | None) -> None:
    repo = index.project.repo
    if way is None and repo.head:
        add_verdicts(index, read_verdicts(repo, [repo.head]))
    elif way and way.gained:
        verdicts = list(read_verdicts(repo, way.gained, ["--no-walk"]))
        add_verdicts(index, verdicts)
        if verdicts or is_verdict_target(index, way.gained):
            index.forget_doubts()


def _follow_moves(index: Index, way: Journey | None) -> None:
    from gitkb.recall.indexing.moves import follow_moves

    before = load_moves(index)
    follow_moves(index, way)
    if load_moves(index) != before:
        index.forget_doubts()
