"""Opens the other clones that `git config gitkb.library` names. They are only read: their caches are kept in ours."""

import os
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from gitkb.errors import GitkbError
from gitkb.git.memo import once_per_state
from gitkb.git.repository import Repository
from gitkb.store.project import LIBRARY_SETTING, Project
from gitkb.text.plain import one_line, printable

T = TypeVar("T")

MAX_LIBRARIES = 20


class Library(Project):
    """Another repository, as a project that writes nothing of its own."""

    is_library = True

    def __init__(self, repo: Repository, reader: Project) -> None:
        super().__init__(repo)  # Its own warnings are for whoever works there, so nobody hears this reporter.
        self.name = one_line(printable(repo.root.name)).encode(errors="replace").decode()
        self.cache.move_to(reader.cache.folder / f"library-{zlib.crc32(os.fsencode(repo.root)):08x}")
        # A partial clone would otherwise fetch what it lacks.
        repo.git.env |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


def from_libraries(project: Project, read: Callable[[Library], Iterable[T]]) -> list[T]:
    """Gathers what `read` gives for each library. One that fails costs a warning."""
    if len(set(project.library_paths)) > MAX_LIBRARIES:
        project.reporter.warn(f"{LIBRARY_SETTING}: only the first {MAX_LIBRARIES} libraries are read")
    gathered: list[T] = []
    for folder in _folders(project):
        try:
            gathered += _read_whole(project, folder, read)
        except (GitkbError, OSError) as error:
            project.reporter.warn(f"left out the library {folder} ({LIBRARY_SETTING}): {one_line(str(error))}")
    return gathered


def by_library(project: Project, read: Callable[[Library], Iterable[T]]) -> dict[Path, list[T] | None]:
    """Gives what `read` gives for each library's folder, or None for one that fails. It does not warn."""
    results: dict[Path, list[T] | None] = {}
    for folder in _folders(project):
        try:
            results[folder] = _read_whole(project, folder, read)
        except (GitkbError, OSError):
            results[folder] = None
    return results


def _read_whole(project: Project, folder: Path, read: Callable[[Library], Iterable[T]]) -> list[T]:
    library = _open(project, folder)
    if library is None:
        return []
    return library.cache.with_recovery(lambda: list(read(library)))


def _folders(project: Project) -> list[Path]:
    values = list(dict.fromkeys(project.library_paths))[:MAX_LIBRARIES]
    common_dir = project.repo.common_dir
    main_worktree = common_dir.parent if common_dir.name == ".git" else project.root
    folders = (Path(os.path.realpath(main_worktree / os.path.expanduser(value))) for value in values)
    return list(dict.fromkeys(folders))


@once_per_state
def _open(project: Project, folder: Path) -> Library | None:
    """Passes over this repository itself, so that one list in a user's global config serves all that it names."""
    if not folder.is_dir():
        raise GitkbError("there is no such folder")
    repo = Repository.discover(folder)
    if not repo.root.samefile(folder):
        raise GitkbError("it is not the top of a git work tree")
    return None if repo.common_dir == project.repo.common_dir else Library(repo, project)
