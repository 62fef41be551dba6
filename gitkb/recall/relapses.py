"""Finds the lessons whose mistake is back: HEAD has the code as it was before their fix."""

from collections.abc import Mapping, Sequence

from gitkb.lessons.fixes.commits import fixes_of
from gitkb.lessons.fixes.occurrences import fixes_for
from gitkb.lessons.fixes.presence import code_reader, undone_at
from gitkb.lessons.fixes.record import Fix, renamed
from gitkb.lessons.state.catalog import load_pages
from gitkb.recall.drift import MAX_FILE_BYTES
from gitkb.recall.model import Entry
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
    for key, fix in _fixes(project, entries):
        place = undone_at(renamed(fix, new_paths), code)
        if place:
            found[key] = place[0]
    return found


def _fixes(project: Project, entries: Sequence[Entry]) -> list[tuple[str, Fix]]:
    pages = load_pages(project, [entry.path for entry in entries if entry.path])
    sourced = [(page.path, source) for page in pages for source in page.sources]
    kept = fixes_for(project, [source for _, source in sourced])
    fixes = [(key, fix) for (key, _), fix in zip(sourced, kept, strict=True)]

    pending = [(entry.key, origin.commit) for entry in entries if not entry.path for origin in entry.origins]
    by_commit = fixes_of(project, {commit for _, commit in pending})
    return fixes + [(key, by_commit.get(commit, [])) for key, commit in pending]
