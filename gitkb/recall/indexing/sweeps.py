"""Notes the files of sweeps: commits too wide to anchor a lesson, whose lines somebody may still come to change."""

from collections.abc import Sequence

from gitkb.git.command import GitError
from gitkb.git.diffs import changed_paths
from gitkb.lessons.pages.evidence import MAX_ANCHORS
from gitkb.recall.index import Index
from gitkb.recall.index.anchors import add_sweep
from gitkb.recall.model import Entry

_MAX_FILES = 500


def may_be_of_a_sweep(entry: Entry) -> bool:
    """Tells whether it has a commit, and yet no anchor beyond those that its text names."""
    return bool(entry.origins) and all(path.rpartition("/")[2] in entry.text for path in entry.anchors)


def note_sweeps(index: Index, entries: Sequence[Entry]) -> None:
    repo = index.project.repo
    commits = {origin.commit for entry in entries for origin in entry.origins if origin.reachable} - repo.shallow_cut()
    if not commits:
        return
    try:
        changed = changed_paths(repo, commits)
    except GitError:  # An offline partial clone, of which the search for anchors has warned.
        return
    for entry in entries:
        for origin in entry.origins:
            paths = changed.get(origin.commit, [])
            if MAX_ANCHORS < len(paths) <= _MAX_FILES:
                add_sweep(index, entry.key, origin.commit, paths)
