"""Finds the fix of each occurrence of a lesson."""

from collections.abc import Sequence

from gitkb.lessons.fixes.commits import fixes_of
from gitkb.lessons.fixes.ownership import own_files
from gitkb.lessons.fixes.record import Fix, decode_fix
from gitkb.lessons.model import Mention
from gitkb.store.pages import PageSource
from gitkb.store.project import Project


def fixes_for(project: Project, occurrences: Sequence[Mention | PageSource]) -> list[Fix]:
    """Gives each one's fix, in order: as its page keeps it, or else from its commit. It is empty without either."""
    kept = [_kept_fix(occurrence) for occurrence in occurrences]
    commits = [occurrence.commit or "" for occurrence in occurrences]
    # Their order is kept, since git reads neighbouring commits far faster than scattered ones.
    needed = dict.fromkeys(commit for commit, fix in zip(commits, kept, strict=True) if commit and not fix)
    worked_out = fixes_of(project, needed)
    squashed = own_files(project, [each for each in occurrences if isinstance(each, Mention)])
    fixes = []
    for occurrence, commit, kept_fix in zip(occurrences, commits, kept, strict=True):
        fix = kept_fix or worked_out.get(commit, [])
        if isinstance(occurrence, Mention) and occurrence in squashed:
            fix = [hunk for hunk in fix if hunk.path in squashed[occurrence]]
        fixes.append(fix)
    return fixes


def _kept_fix(occurrence: Mention | PageSource) -> Fix:
    return decode_fix(occurrence.fix or {}) if isinstance(occurrence, PageSource) else []
