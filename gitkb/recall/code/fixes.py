"""Finds the fixes of index entries."""

from collections.abc import Collection, Mapping, Sequence

from gitkb.git.command import literal
from gitkb.git.diffs import renames
from gitkb.git.patches import patches_of_commits
from gitkb.git.repository import Repository
from gitkb.lessons.fixes.commits import fixes_of, hunks_in
from gitkb.lessons.fixes.occurrences import fixes_for
from gitkb.lessons.fixes.record import Fix
from gitkb.lessons.state.catalog import load_pages
from gitkb.recall.index import Index
from gitkb.recall.model import Entry
from gitkb.store.project import Project

_MAX_SWEEP_HUNKS = 100  # In one file.


def fixes_by_occurrence(project: Project, entries: Sequence[Entry]) -> list[tuple[str, Fix]]:
    """Gives an entry's key with each of its fixes."""
    pages = load_pages(project, [entry.path for entry in entries if entry.path])
    sourced = [(page.path, source) for page in pages for source in page.sources]
    kept = fixes_for(project, [source for _, source in sourced])
    fixes = [(key, fix) for (key, _), fix in zip(sourced, kept, strict=True)]

    pending = [(entry.key, origin.commit) for entry in entries if not entry.path for origin in entry.origins]
    by_commit = fixes_of(project, {commit for _, commit in pending})
    return fixes + [(key, by_commit.get(commit, [])) for key, commit in pending]


def entry_fixes(index: Index, entries: Sequence[Entry]) -> dict[str, Fix]:
    """Gives, by key, the hunks in each entry's own files, under the names that those have now."""
    # A partial clone would fetch the old contents from the network, one commit at a time.
    if index.project.repo.is_partial:
        return {}
    new_paths = index.renames()
    anchors = {entry.key: entry.anchors for entry in entries}
    hunks: dict[str, Fix] = {key: [] for key in anchors}
    for key, fix in fixes_by_occurrence(index.project, entries):
        own = [hunk for hunk in fix if hunk.path in anchors.get(key, ())]
        hunks.setdefault(key, []).extend(hunk._replace(path=new_paths.get(hunk.path, hunk.path)) for hunk in own)
    return hunks


def sweep_fixes(repo: Repository, keys_by_commit: Mapping[str, list[str]], paths: Collection[str]) -> dict[str, Fix]:
    """Gives, by key, what sweeps did to these files. The record of so large a commit seldom holds any one of them."""
    if not keys_by_commit or repo.is_partial:
        return {}
    patches_by_commit = dict(patches_of_commits(repo, keys_by_commit, [literal(path) for path in paths]))
    # Seen through its own name alone, a file that was only moved looks newly written.
    adding = [commit for commit, patches in patches_by_commit.items() if not all(patch.old_path for patch in patches)]
    renames_by_commit = renames(repo, adding) if adding else {}
    fixes: dict[str, Fix] = {}
    for commit, patches in patches_by_commit.items():
        moved = renames_by_commit.get(commit, {}).values()
        written = [patch for patch in patches if patch.old_path or patch.path not in moved]
        hunks = [hunk for patch in written for hunk in hunks_in(patch, _MAX_SWEEP_HUNKS)]
        for key in keys_by_commit[commit]:
            fixes.setdefault(key, []).extend(hunks)
    return fixes
