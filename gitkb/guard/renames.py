"""Finds the present names of the files that fixes were made in."""

import json

from gitkb.git.command import literal
from gitkb.git.memo import once_per_state
from gitkb.git.repository import Repository
from gitkb.guard.index import KnownFix, database, fixed_paths
from gitkb.lessons.fixes.record import renamed
from gitkb.store.cache import get_state, set_state, uses_cache
from gitkb.store.project import Project

_MAX_PATHSPECS = 20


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
    db = database(project)
    names = json.loads(get_state(db, "names") or "{}")
    present = _paths_near(project.repo, head, [*paths, *filter(None, names.values())])
    missing = [path for path in paths if path not in present]
    is_known = all(path in names and (names[path] is None or names[path] in present) for path in missing)
    if not is_known:  # Recall follows renames through history, but bringing its index up to date takes longer.
        from gitkb.recall.opening import open_index

        renames = open_index(project).renames()
        names = {path: renames.get(path) for path in missing}
        set_state(db, "names", json.dumps(names))
    return {path: names[path] for path in missing}


def _paths_near(repo: Repository, commit: str, paths: list[str]) -> set[str]:
    """Lists only the top folders of these paths, which spares the pages. A page may name any path."""
    tops = {path.partition("/")[0] for path in paths} - {"", ".", ".."}
    pathspecs = [literal(top) for top in tops] if len(tops) <= _MAX_PATHSPECS else []
    listing = repo.git.run("ls-tree", "-rz", "--name-only", commit, "--", *pathspecs)
    return set(listing.decode(errors="replace").split("\0"))
