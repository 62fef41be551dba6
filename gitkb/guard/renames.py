"""Finds the present names of the files that fixes were made in."""

import json

from gitkb.git.memo import once_per_state
from gitkb.guard.index import KnownFix, database, fixed_paths
from gitkb.lessons.fixes.record import renamed
from gitkb.store.cache import get_state, set_state, uses_cache
from gitkb.store.project import Project


def with_present_paths(project: Project, known: KnownFix) -> KnownFix:
    return known._replace(fix=renamed(known.fix, present_names(project)))


@once_per_state
@uses_cache
def present_names(project: Project) -> dict[str, str | None]:
    """Gives, for each such file that HEAD lacks, its new name or None."""
    paths = fixed_paths(project)
    head = project.repo.head
    if not paths or not head:
        return {}
    present = set(project.repo.git.run("ls-tree", "-rz", "--name-only", head).decode(errors="replace").split("\0"))
    missing = [path for path in paths if path not in present]

    db = database(project)
    names = json.loads(get_state(db, "names") or "{}")
    is_known = all(path in names and (names[path] is None or names[path] in present) for path in missing)
    if not is_known:  # Recall follows renames through history, but bringing its index up to date takes longer.
        from gitkb.recall.opening import open_index

        renames = open_index(project).renames()
        names = {path: renames.get(path) for path in missing}
        set_state(db, "names", json.dumps(names))
    return {path: names[path] for path in missing}
