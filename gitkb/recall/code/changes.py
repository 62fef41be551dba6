"""The files and lines of a change that somebody is about to review."""

import os
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from gitkb.errors import GitkbError
from gitkb.git.command import literal
from gitkb.git.patches import Edit, Patch, read_patches
from gitkb.git.repository import Repository
from gitkb.recall.code.regions import MAX_FILE_BYTES, MAX_SPANS, Region, Span
from gitkb.store.project import Project
from gitkb.text.plain import decode

MAX_ADDED_LINES = 2000
_MAX_LINE_LENGTH = 400
_MAX_PATCH_LINES = 50_000
_MAX_REGIONS = 50
_MAX_PATHSPECS = 50
_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "--no-renames")


class Change(NamedTuple):
    paths: list[str]  # A renamed file is here under both names.
    added: list[str]
    regions: list[Region]


def read_change(project: Project, revision_range: str) -> Change:
    """A range stands for what its tip adds, as in a pull request. One revision is compared with the work tree."""
    git = project.repo.git
    sides = _sides_to_compare(project.repo, revision_range)
    outside_knowledge = [_excluding(project.config.pages_dir), _excluding(".gitkb")]
    paths = git.fields(*_DIFF, "--name-only", "-z", *sides, "--", *outside_knowledge)
    # Naming the files spares git a second look at the whole work tree.
    pathspecs = map(literal, paths) if 0 < len(paths) <= _MAX_PATHSPECS else outside_knowledge
    arguments = ("--no-relative", *sides, "--", *pathspecs)
    patches = read_patches(project.repo, "diff", *arguments, most_lines=_MAX_PATCH_LINES)
    added = [line.strip()[:_MAX_LINE_LENGTH] for patch in patches for line in _written(patch)]
    return Change(paths, added[:MAX_ADDED_LINES], list(_regions(project.repo, sides[0], patches)))


def _regions(repo: Repository, base: str, patches: Sequence[Patch]) -> Iterator[Region]:
    edited = [patch for patch in patches if patch.old_path][:_MAX_REGIONS]
    blobs = repo.read_blobs([f"{base}:{patch.old_path}" for patch in edited], MAX_FILE_BYTES)
    for patch, blob in zip(edited, blobs, strict=True):
        lines = decode(blob or b"").split("\n")
        yield Region(patch.old_path or "", lines, list(map(_span, patch.edits()))[:MAX_SPANS], _written(patch))
    for patch in patches:
        if not patch.old_path:
            yield Region(patch.path, [], [], _written(patch))


def _span(edit: Edit) -> Span:
    if not edit.removed:
        return Span(range(edit.old_line - 1, edit.old_line + 1), is_between=True)
    return Span(range(edit.old_line, edit.old_line + len(edit.removed)))


def _written(patch: Patch) -> list[str]:
    return [line[1:] for section in patch.sections for line in section.lines if line[0] == "+"]


def _sides_to_compare(repo: Repository, revision_range: str) -> list[str]:
    """Gives `git diff` its commits: where the branch forked, then its tip unless that is the work tree."""
    revisions = repo.resolve_range(revision_range)
    tips = [revision for revision in revisions if not revision.startswith("^")]
    bases = [revision[1:] for revision in revisions if revision.startswith("^")]
    merge_base = repo.git.attempt("merge-base", tips[0], *(bases or ["HEAD"]))
    fork = merge_base.stdout.decode().strip()
    if not fork and len(tips) > 1:
        raise GitkbError(f"the two sides of '{revision_range}' have no commit in common")
    if bases:
        return [fork or bases[0], tips[0]]
    return [fork or tips[0]]


def _excluding(folder: str) -> str:
    """Makes a pathspec that leaves this folder out."""
    return literal(folder).replace(")", ",exclude)", 1)


def names_before_staging(project: Project, paths: Collection[str]) -> list[str]:
    """Gives what these files were called, if `git mv` has renamed them and no commit says so yet."""
    if not paths or not project.repo.head:
        return []
    options = ("--cached", "-M", "--diff-filter=R", "--name-status", "-z")
    staged = project.repo.git.attempt("diff-index", *options, project.repo.head, "--")
    fields = os.fsdecode(staged.stdout).split("\0")  # Three to a rename: status, old name, new name.
    return [old for old, new in zip(fields[1::3], fields[2::3], strict=True) if new in paths]
