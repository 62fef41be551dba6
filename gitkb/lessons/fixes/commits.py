"""Works out the fixes of commits, and caches them, since a commit never changes."""

import json
import re
from collections.abc import Collection, Iterable, Iterator

from gitkb.git.command import GitError
from gitkb.git.patches import Patch, patches_of_commits
from gitkb.lessons.fixes.edits import Edit, Line, edits_beyond_layout, edits_in
from gitkb.lessons.fixes.record import Fix, Hunk, decode_fix, encode_fix
from gitkb.store.cache import IN_LIST, uses_cache, writing
from gitkb.store.config import RULE_PREFIXES
from gitkb.store.project import Project
from gitkb.text.file_kinds import is_beside_the_code

MAX_HUNKS = 20
_LINES_PER_SIDE = 48  # Shared among the hunks, which keeps a page's record under about 1.5 kB.
_MAX_LAYOUT_HUNKS = 3
_MAX_PATH_LENGTH = 500
_COMMITS_PER_WRITE = 250
_SCHEMA = "CREATE TABLE IF NOT EXISTS fixes (hash TEXT PRIMARY KEY, fix TEXT) WITHOUT ROWID;"
_GENERATED = r"(?i)(?:^|/)(?:\.env[^/]*|go\.sum|[^/]*(?:[.-]lock(?:\.json|\.yaml)?|\.min\.\w+|\.(?:pem|key|svg|map)))$"


def fixes_of(project: Project, commits: Collection[str]) -> dict[str, Fix]:
    """Gives the fix of each commit, by the hash as given. One that this clone cannot show is left out."""
    fixes = {commit: decode_fix(json.loads(text)) for commit, text in _cached(project, commits).items()}
    missing = [commit for commit in commits if commit not in fixes]
    unsaved: dict[str, str] = {}
    for commit, fix in _work_out(project, missing):
        encoded = encode_fix(fix)
        fixes[commit] = decode_fix(encoded)  # As the cache will give it, with each file's hunks together.
        unsaved[commit] = json.dumps(encoded)
        if len(unsaved) == _COMMITS_PER_WRITE:  # A run that is cut short keeps most of its work.
            _save(project, unsaved)
            unsaved = {}
    if unsaved:
        _save(project, unsaved)
    return fixes


def fix_in(patches: Iterable[Patch]) -> Fix:
    """Keeps an even sample of a large change, and tests and docs only where there is room."""
    main: list[Patch] = []
    beside: list[Patch] = []
    for patch in patches:
        if len(patch.path) <= _MAX_PATH_LENGTH and not re.search(_GENERATED, patch.path):
            kind = beside if is_beside_the_code(patch.path) else main
            kind.append(patch)
    kept = _sample(_code_edits(main), MAX_HUNKS) or _few_layout_edits(main)
    room = min(MAX_HUNKS - len(kept), MAX_HUNKS // 4)
    if room:
        kept += _sample(_code_edits(beside), room)
    return [_hunk(path, edit, _LINES_PER_SIDE // len(kept)) for path, edit in kept]


def hunks_in(patch: Patch, most: int) -> Fix:
    """Gives one file's changes beyond layout in more detail than a fix keeps."""
    return [_hunk(path, edit, _LINES_PER_SIDE) for path, edit in _sample(_code_edits([patch]), most)]


def main_hunks(fix: Fix) -> Fix:
    """Sets the fix's tests, docs and dotfiles aside, unless it has nothing else."""
    return [hunk for hunk in fix if not is_beside_the_code(hunk.path)] or fix


def is_knowledge(project: Project, path: str) -> bool:
    folders = (".gitkb", project.config.pages_dir, *project.config.skill_dirs)
    return path.startswith((*(f"{folder}/" for folder in folders), *RULE_PREFIXES.values()))


def _work_out(project: Project, commits: Collection[str]) -> Iterator[tuple[str, Fix]]:
    if not commits:
        return
    try:
        names = _names_by_full_hash(project, commits)
        patches_by_commit = patches_of_commits(project.repo, names)
        for commit, patches in project.reporter.track(patches_by_commit, "Reading fixes", len(names)):
            fix = fix_in(patch for patch in patches if not is_knowledge(project, patch.path))
            for name in names[commit]:
                yield name, fix
    except GitError as error:
        project.reporter.warn(f"could not read the changes of some commits: {error.message}")


def _names_by_full_hash(project: Project, commits: Collection[str]) -> dict[str, list[str]]:
    without_parents = project.repo.shallow_cut()
    names: dict[str, list[str]] = {}
    for name, full_hash in project.repo.full_hashes(commits, may_fetch=True).items():
        if full_hash not in without_parents:
            names.setdefault(full_hash, []).append(name)
    return names


def _code_edits(patches: Iterable[Patch]) -> list[tuple[str, Edit]]:
    return [(patch.path, edit) for patch in patches for edit in edits_beyond_layout(patch)]


def _few_layout_edits(patches: Iterable[Patch]) -> list[tuple[str, Edit]]:
    """A small change of layout alone can be a fix, as of indentation in Python or of braces in C."""
    edits = [(patch.path, edit) for patch in patches for edit in edits_in(patch)]
    return edits if len(edits) <= _MAX_LAYOUT_HUNKS else []


def _sample(edits: list[tuple[str, Edit]], most: int) -> list[tuple[str, Edit]]:
    if len(edits) <= most:
        return edits
    return [edits[step * len(edits) // most] for step in range(most)]


def _hunk(path: str, edit: Edit, most_lines: int) -> Hunk:
    return Hunk(
        path=path,
        line=edit.line,
        length=edit.added[-1].number - edit.line + 1 if edit.added else 0,
        above=edit.above[-1].fingerprint if edit.above else "",
        removed=_longest(edit.removed, most_lines),
        added=_longest(edit.added, most_lines),
        below=edit.below[0].fingerprint if edit.below else "",
    )


def _longest(lines: list[Line], most: int) -> tuple[str, ...]:
    by_length = sorted(range(len(lines)), key=lambda index: -len(lines[index].bare))
    return tuple(lines[index].fingerprint for index in sorted(by_length[:most]))


@uses_cache
def _cached(project: Project, commits: Collection[str]) -> dict[str, str]:
    query = f"SELECT hash, fix FROM fixes WHERE hash {IN_LIST}"
    return dict(project.cache.database("fixes", _SCHEMA).execute(query, (json.dumps(list(commits)),)))


@uses_cache
def _save(project: Project, fixes: dict[str, str]) -> None:
    db = project.cache.database("fixes", _SCHEMA)
    with writing(db):
        db.executemany("REPLACE INTO fixes VALUES (?, ?)", fixes.items())
