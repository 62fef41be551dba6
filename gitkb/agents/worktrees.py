"""Follows an agent into another worktree of the repository."""

import os
from contextlib import suppress
from pathlib import Path

from gitkb.errors import GitkbError
from gitkb.store.project import Project


def worktree_holding(project: Project, path: str) -> Project | None:
    """Gives None for a path that is in no worktree of this repository."""
    top = _top(path)
    if top == project.root:
        return project
    if top:
        with suppress(GitkbError):
            other = Project.open(top)
            if other.repo.common_dir == project.repo.common_dir:
                return other
    return None


def is_in_linked_worktree(path: str) -> bool:
    top = _top(path)
    # A submodule's `.git` is a file too, but points elsewhere.
    return top is not None and (top / ".git").is_file() and b"/worktrees/" in (top / ".git").read_bytes()


def _top(path: str) -> Path | None:
    real = Path(os.path.realpath(path))
    return next((folder for folder in (real, *real.parents) if os.path.exists(folder / ".git")), None)
