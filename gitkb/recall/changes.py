"""The files and added lines of a change that somebody is about to review."""

import os
from collections.abc import Collection
from typing import NamedTuple

from gitkb.errors import GitkbError
from gitkb.git.command import literal
from gitkb.git.repository import Repository
from gitkb.store.project import Project

MAX_ADDED_LINES = 2000
_MAX_LINE_BYTES = 400
_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "--no-renames")


class Change(NamedTuple):
    paths: list[str]  # A renamed file is here under both names.
    added: list[str]


def read_change(project: Project, revision_range: str) -> Change:
    """A range stands for what its tip adds, as in a pull request. One revision is compared with the work tree."""
    git = project.repo.git
    sides = _sides_to_compare(project.repo, revision_range)
    outside_knowledge = [_excluding(project.config.pages_dir), _excluding(".gitkb")]
    paths = git.fields(*_DIFF, "--name-only", "-z", *sides, "--", *outside_knowledge)
    lines = git.stream(*_DIFF, "-M", "-U0", *sides, "--", *outside_knowledge, separator=b"\n", limit=_MAX_LINE_BYTES)
    added: list[str] = []
    for line in lines:
        if line.startswith(b"+") and not line.startswith(b"+++ "):
            added.append(line[1:].decode(errors="replace").strip())
            if len(added) == MAX_ADDED_LINES:
                break
    return Change(paths, added)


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
