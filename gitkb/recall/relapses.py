"""Finds the lessons whose mistake is back: HEAD has the code as it was before their fix."""

from collections.abc import Mapping, Sequence

from gitkb.lessons.fixes.presence import code_reader, undone_at
from gitkb.lessons.fixes.record import renamed
from gitkb.recall.fixes import fixes_by_occurrence
from gitkb.recall.model import Entry
from gitkb.recall.regions import MAX_FILE_BYTES
from gitkb.store.project import Project
from gitkb.text.plain import decode


def relapses(project: Project, entries: Sequence[Entry], new_paths: Mapping[str, str | None]) -> dict[str, str]:
    """Gives, by key, the file that has lost the fix."""
    repo = project.repo
    # A partial clone would fetch the old contents from the network, one commit at a time.
    if not entries or not repo.head or repo.is_partial:
        return {}
    code = code_reader(lambda path: decode(next(repo.read_blobs([f"{repo.head}:{path}"], MAX_FILE_BYTES)) or b""))
    found = {}
    for key, fix in fixes_by_occurrence(project, entries):
        place = undone_at(renamed(fix, new_paths), code)
        if place:
            found[key] = place[0]
    return found
