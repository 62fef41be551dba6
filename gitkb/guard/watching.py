"""Tells the commit-msg shim, which starts no Python for other commits, which files have a fix or a guard."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from gitkb.errors import GitkbError
from gitkb.store.files import write_atomically
from gitkb.store.project import Project

# Four lines, which `hooks/commit-msg` reads in this order: the commit that the list holds for, the pages' folder, the
# guards' pathspecs between tabs, and a seal. Then a path to a line, as git prints it.
_FILE_NAME = "guarded"
# The shim sets it to `current` if the list holds for HEAD, and to `cleared` if the commit also touches nothing on it.
_SHIM_VERDICT = "GITKB_GUARDED"
_QUOTED_BY_GIT = frozenset('"\\\t\n\r')


def update_guarded(project: Project) -> None:
    """Removes the list if it cannot be worked out now. The shim then starts Python, which tries again."""
    path = project.cache.folder / _FILE_NAME
    with suppress(OSError):
        try:
            write_atomically(path.with_suffix(".inputs"), os.fsencode("".join(_input_lines(project))))
            write_atomically(path, "\n".join([*_lines(project), ""]).encode(errors="replace"))
        except GitkbError:
            path.unlink()


def is_cleared_by_shim() -> bool:
    return os.environ.get(_SHIM_VERDICT) == "cleared"


def confirm_guarded(project: Project) -> None:
    """Call it before a commit. It works the list out only if the shim did not find it current."""
    if os.environ.get(_SHIM_VERDICT) != "current":
        update_guarded(project)
        return
    with suppress(OSError):
        _carry_to_head(project)


def extend_guarded(project: Project) -> None:
    """Call it after a commit. If the shim found the list good for that commit, adding its files is enough."""
    from gitkb.lessons.state.history import guarded_mentions

    repo = project.repo
    path = project.cache.folder / _FILE_NAME
    with suppress(OSError, GitkbError):
        was_cleared = path.with_suffix(".state").read_bytes().strip() == b"cleared"
        if was_cleared and repo.head and all(mention.commit != repo.head for mention in guarded_mentions(project)):
            options = ("-r", "--root", "--no-commit-id", "--name-only")
            no_index = {"GIT_INDEX_FILE": f"{path}.none"}  # Git would read it for nothing.
            changed = repo.git.run("-c", "core.quotePath=false", "diff-tree", *options, repo.head, env=no_index)
            _carry_to_head(project, changed)
            return
    update_guarded(project)


def _carry_to_head(project: Project, more_paths: bytes = b"") -> None:
    path = project.cache.folder / _FILE_NAME
    after_tip = path.read_bytes().partition(b"\n")[2]
    write_atomically(path, f":{project.repo.head}\n".encode() + after_tip + more_paths)


def _lines(project: Project) -> list[str]:
    from gitkb.guard.declared import declared_guards, pathspecs_of
    from gitkb.guard.index import fixed_paths
    from gitkb.guard.renames import present_names

    paths = [*fixed_paths(project), *filter(None, present_names(project).values())]
    declared = declared_guards(project)
    pathspecs = pathspecs_of(declared) if declared else []
    if project.library_paths:
        from gitkb.guard.libraries import library_pathspecs

        pathspecs += library_pathspecs(project)
    # An empty line would match every path. With a colon in front, none of these can be a path that git prints.
    header = [project.repo.head or "", project.config.pages_dir, "\t".join(pathspecs), "end"]
    return [f":{line}" for line in header] + [_as_git_prints(path) for path in paths if path]


def _input_lines(project: Project) -> Iterator[str]:
    """Names the files outside the work tree whose change can outdate the list, each after its kind."""
    for file in project.repo.config_files():
        if file.is_relative_to(project.root):  # The clone may be moved.
            yield f"config {file.relative_to(project.root)}\n"
        elif file.parent.is_dir():
            yield f"config {file}\n"
    if project.library_paths:
        from gitkb.guard.libraries import library_inputs

        for file in library_inputs(project):
            # One that is moved or mounted into place keeps its old time.
            yield f"library {file}\n" if os.path.exists(file) else f"absent {file}\n"


@contextmanager
def keeping_hooks_informed(project: Project) -> Iterator[None]:
    """Updates the list after an operation that commits, since gitkb's own commits run none of its hooks."""
    has_list = (project.cache.folder / _FILE_NAME).exists()
    head = project.repo.head if has_list else None
    yield
    if has_list and project.repo.head != head:
        update_guarded(project)


def _as_git_prints(path: str) -> str:
    return path if _QUOTED_BY_GIT.isdisjoint(path) else json.dumps(path, ensure_ascii=False)
