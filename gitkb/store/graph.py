"""Keeps a commit graph in the cache for a repository that has none, as a fresh clone has not.

Without one, a question of ancestry has git unpack every commit back to the oldest that it meets. A graph need not be
current: git reads the commits that it lacks in the usual way.
"""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from gitkb.git.command import line_joined
from gitkb.store.project import Project

_ALTERNATES = "GIT_ALTERNATE_OBJECT_DIRECTORIES"


def write_graph(project: Project, tips: Iterable[str]) -> None:
    """It takes about one walk of the history. A failure only costs speed, so it is not reported."""
    if any((project.repo.common_dir / "objects/info").glob("commit-graph*")):
        return
    with suppress(OSError):
        (_folder(project) / "info").mkdir(parents=True, exist_ok=True)
        options = (f"--object-dir={_folder(project)}", "--stdin-commits", "--no-changed-paths", "--no-progress")
        project.repo.git.attempt("commit-graph", "write", *options, stdin=line_joined(tips), env=with_graph(project))


def with_graph(project: Project) -> dict[str, str]:
    """Gives the environment in which git finds the graph."""
    folder = _folder(project)
    if not folder.is_dir():
        return {}
    quoted = json.dumps(str(folder), ensure_ascii=False)  # It may hold the separator.
    return {_ALTERNATES: os.pathsep.join(filter(None, [project.repo.git.env.get(_ALTERNATES), quoted]))}


def is_ancestor(project: Project, older: str, newer: str) -> bool:
    done = project.repo.git.attempt("merge-base", "--is-ancestor", older, newer, env=with_graph(project))
    return done.returncode == 0


def _folder(project: Project) -> Path:
    return project.cache.folder / "graph"
