"""Finds the lessons whose mistake is back: HEAD has the code as it was before their fix."""

from collections.abc import Mapping, Sequence

from gitkb.git.repository import Repository
from gitkb.lessons.fixes.commits import main_hunks
from gitkb.lessons.fixes.presence import code_reader, undone_at
from gitkb.lessons.fixes.record import Fix, renamed
from gitkb.recall.fixes import fixes_by_occurrence
from gitkb.recall.model import Entry
from gitkb.recall.regions import MAX_FILE_BYTES
from gitkb.store.project import Project
from gitkb.text.plain import decode

_FIXES_AT_ONCE = 100  # Their files are held in memory.


def relapses(project: Project, entries: Sequence[Entry], new_paths: Mapping[str, str | None]) -> dict[str, str]:
    """Gives, by key, the file that has lost the fix."""
    repo = project.repo
    # A partial clone would fetch the old contents from the network, one commit at a time.
    if not entries or not repo.head or repo.is_partial:
        return {}
    fixes = [(key, renamed(fix, new_paths)) for key, fix in fixes_by_occurrence(project, entries)]
    found: dict[str, str] = {}
    for start in range(0, len(fixes), _FIXES_AT_ONCE):
        found |= _undone(repo, fixes[start : start + _FIXES_AT_ONCE])
    return found


def _undone(repo: Repository, fixes: Sequence[tuple[str, Fix]]) -> dict[str, str]:
    paths = list({hunk.path for _, fix in fixes for hunk in main_hunks(fix)})
    blobs = dict(zip(paths, repo.read_blobs([f"{repo.head}:{path}" for path in paths], MAX_FILE_BYTES), strict=True))
    code = code_reader(lambda path: decode(blobs[path] or b""))
    found = {}
    for key, fix in fixes:
        place = undone_at(fix, code)
        if place:
            found[key] = place[0]
    return found
