"""Checks the guards of other repositories' flushed lessons. They only warn."""

from collections.abc import Iterator
from pathlib import Path

from gitkb.guard.changes import Diff
from gitkb.guard.declared import Declared, declared_guards, pathspecs_of, tripped_guards
from gitkb.guard.model import Catch
from gitkb.lessons.state.catalog import discards, pages_holding
from gitkb.store.config import CONFIG_PATH
from gitkb.store.libraries import Library, by_library, from_libraries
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
    """Gives git's names for the files that the libraries' guards cover. One that cannot be read has no guards."""
    guards = by_library(project, _flushed_guards).values()
    return pathspecs_of(declared for each in guards for declared in each or [])


def library_inputs(project: Project) -> Iterator[Path]:
    """Lists what changes when a library gains a guard, is mended or comes back, all with no hook of ours running."""
    watched = by_library(project, lambda each: [each.root / each.config.pages_dir, each.repo.git_dir / "index"])
    for folder, files in watched.items():
        yield from files or [folder / ".git", folder / CONFIG_PATH]


def _flushed_guards(library: Library) -> list[Declared]:
    return [declared for declared in declared_guards(library) if declared.lesson.page]
