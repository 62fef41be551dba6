"""Tells how each lesson's fix stands at HEAD: still in place, or undone, so that the mistake is back."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gitkb.git.repository import Repository
from gitkb.lessons.fixes.presence import CodeReader, code_reader, undone_at
from gitkb.lessons.fixes.record import Fix, renamed
from gitkb.recall.code.fixes import fixes_by_occurrence
from gitkb.recall.code.regions import MAX_FILE_BYTES
from gitkb.recall.model import Entry
from gitkb.store.project import Project
from gitkb.text.plain import decode

_FIXES_AT_ONCE = 100  # Their files are held in memory.
_IN_PLACE_SHARE = 0.5


class Standing(NamedTuple):
    undone_in: str | None = None  # The file that has lost the fix.
    is_in_place: bool = False
    files: frozenset[str] = frozenset()  # Those that this was read from.


def standings(project: Project, entries: Sequence[Entry], new_paths: Mapping[str, str | None]) -> dict[str, Standing]:
    """Gives, by key, what holds for any of an entry's fixes. One that has none is left out."""
    repo = project.repo
    # A partial clone would fetch the old contents from the network, one commit at a time.
    if not entries or not repo.head or repo.is_partial:
        return {}
    fixes = [(key, renamed(fix, new_paths)) for key, fix in fixes_by_occurrence(project, entries)]
    found: dict[str, Standing] = {}
    for start in range(0, len(fixes), _FIXES_AT_ONCE):
        batch = fixes[start : start + _FIXES_AT_ONCE]
        code = _code_at_head(repo, {hunk.path for _, fix in batch for hunk in fix})
        for key, fix in batch:
            earlier = found.get(key, Standing())
            place = undone_at(fix, code)
            found[key] = Standing(
                undone_in=place[0] if place else earlier.undone_in,
                is_in_place=earlier.is_in_place or _is_in_place(fix, code),
                files=earlier.files | {hunk.path for hunk in fix},
            )
    return found


def _code_at_head(repo: Repository, paths: set[str]) -> CodeReader:
    names = [f"{repo.head}:{path}" for path in paths]
    blobs = dict(zip(paths, repo.read_blobs(names, MAX_FILE_BYTES), strict=True))
    return code_reader(lambda path: decode(blobs[path] or b""))


def _is_in_place(fix: Fix, read_code: CodeReader) -> bool:
    """Takes the lines that a hunk keeps for a sample of all that it added, and reads no more files than it must."""
    additions = sorted((hunk for hunk in fix if hunk.added), key=lambda hunk: -hunk.length)
    lines_wanted = _IN_PLACE_SHARE * sum(hunk.length for hunk in additions)
    for hunk in additions:
        code = read_code(hunk)
        lines_wanted -= hunk.length * sum(line in code for line in hunk.added) / len(hunk.added)
        if lines_wanted <= 0:
            return True
    return False
