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
    gathered: list[T] = []
    for library in _libraries(project):
        try:
            gathered += _read_whole(library, read)
        except (GitkbError, OSError) as error:
            _leave_out(project, library.root, error)
    return gathered


def _read_whole(library: Library, read: Callable[[Library], Iterable[T]]) -> list[T]:
    return library.cache.guard(lambda: list(read(library)))


@once_per_state
def _libraries(project: Project) -> list[Library]:
    """Passes over this repository itself, so that one list in a user's global config serves all that it names."""
    values = list(dict.fromkeys(project.library_paths))
    if len(values) > MAX_LIBRARIES:
        project.reporter.warn(f"{LIBRARY_SETTING}: only the first {MAX_LIBRARIES} libraries are read")
    common_dir = project.repo.common_dir
    main_worktree = common_dir.parent if common_dir.name == ".git" else project.root
    folders = (os.path.realpath(main_worktree / os.path.expanduser(value)) for value in values[:MAX_LIBRARIES])
    libraries = []
    for folder in map(Path, dict.fromkeys(folders)):
        try:
            repo = _repository_at(folder)
        except (GitkbError, OSError) as error:
            _leave_out(project, folder, error)
            continue
        if repo.common_dir != common_dir:
            libraries.append(Library(repo, project))
    return libraries


def _repository_at(folder: Path) -> Repository:
    if not folder.is_dir():
        raise GitkbError("there is no such folder")
    repo = Repository.discover(folder)
    if not repo.root.samefile(folder):
        raise GitkbError("it is not the top of a git work tree")
    return repo


def _leave_out(project: Project, folder: Path, error: Exception) -> None:
    project.reporter.warn(f"left out the library {folder} ({LIBRARY_SETTING}): {one_line(str(error))}")
