"""Checks the guards of other repositories' flushed lessons. They only warn."""

from collections.abc import Iterator

from gitkb.guard.changes import Diff
from gitkb.guard.declared import declared_guards, tripped_guards
from gitkb.guard.model import Catch
from gitkb.lessons.state.catalog import discards, pages_holding
from gitkb.store.libraries import Library, from_libraries
from gitkb.store.project import Project


def tripped_library_guards(project: Project, diff: Diff) -> list[Catch]:
    """A library's own history says which of its lessons still stand. For a lesson that we have too, ours does."""

    def read(library: Library) -> Iterator[Catch]:
        flushed = [declared for declared in declared_guards(library) if declared.lesson.page]
        catches = list(tripped_guards(library, flushed, diff))
        if not catches:
            return
        from gitkb.guard.lifting import still_standing

        head = library.repo.head
        for catch in still_standing(library, catches, [head] if head else [], message=""):
            yield catch._replace(repository=library.name)

    catches = from_libraries(project, read)
    ours = {*pages_holding(project, [catch.lesson.id for catch in catches]), *discards(project)}
    return [catch for catch in catches if catch.lesson.id not in ours]
