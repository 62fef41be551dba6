"""Checks the guards of other repositories' flushed lessons. They only warn."""

from collections.abc import Iterator
from pathlib import Path

from gitkb.errors import GitkbError
from gitkb.guard.changes import Diff
from gitkb.guard.declared import Declared, declared_guards, pathspecs_of, tripped_guards
from gitkb.guard.model import Catch
from gitkb.lessons.state.catalog import discards, pages_holding
from gitkb.store.libraries import Library, from_every_library, from_libraries
from gitkb.store.project import Project


def tripped_library_guards(project: Project, diff: Diff) -> list[Catch]:
    """A library's own history says which of its lessons still stand. For a lesson that we have too, ours does."""

    def read(library: Library) -> Iterator[Catch]:
        catches = list(tripped_guards(library, _flushed_guards(library), diff))
        if not catches:
            return
        from gitkb.guard.lifting import still_standing

        for catch in still_standing(library, catches, [library.repo.head], message=""):
            yield catch._replace(repository=library.name)

    catches = from_libraries(project, read)
    ours = {*pages_holding(project, [catch.lesson.id for catch in catches]), *discards(project)}
    return [catch for catch in catches if catch.lesson.id not in ours]


def library_pathspecs(project: Project) -> list[str]:
    """Gives git's names for the files that the libraries' guards cover, and for all while one cannot be read."""
    try:
        return pathspecs_of(from_every_library(project, _flushed_guards))
    except (GitkbError, OSError):
        return ["*"]


def library_inputs(project: Project) -> list[Path]:
    """Lists what changes when a library gains a guard, which it does with no hook of ours running."""
    try:
        return from_every_library(
            project, lambda each: [each.root / each.config.pages_dir, each.repo.git_dir / "index"]
        )
    except (GitkbError, OSError):
        return []


def _flushed_guards(library: Library) -> list[Declared]:
    return [declared for declared in declared_guards(library) if declared.lesson.page]
