"""The files and added lines of a change that somebody is about to review."""

import os
from collections.abc import Collection
from typing import NamedTuple

from gitkb.errors import GitkbError
from gitkb.git.command import literal
from gitkb.store.project import Project

MAX_ADDED_LINES = 2000
_MAX_LINE_BYTES = 400


class Change(NamedTuple):
    paths: list[str]  # A renamed file is here under both names.
    added: list[str]


def read_change(project: Project, revision_range: str) -> Change:
    """A range stands for what its tip adds, as in a pull request. One revision is compared with the work tree."""
    repo = project.repo
    revisions = repo.resolve_range(revision_range)
    tips = [revision for revision in revisions if not revision.startswith("^")]
    bases = [revision[1:] for revision in revisions if revision.startswith("^")]
    fork = repo.git.attempt("merge-base", *([tips[0], *bases] if bases else [tips[0], "HEAD"])).stdout.decode().strip()
    if not fork and len(tips) > 1:
        raise GitkbError(f"the two sides of '{revision_range}' have no commit in common")
    ends = [fork or bases[0], tips[0]] if bases else [fork or tips[0]]
    diff = ("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "--no-renames")
    ours = [literal(folder).replace(")", ",exclude)", 1) for folder in (project.config.pages_dir, ".gitkb")]
    paths = repo.git.fields(*diff, "--name-only", "-z", *ends, "--", *ours)
    lines = repo.git.stream(*diff, "-M", "-U0", *ends, "--", *ours, separator=b"\n", limit=_MAX_LINE_BYTES)
    added: list[str] = []
    for line in lines:
        if line.startswith(b"+") and not line.startswith(b"+++ "):
            added.append(line[1:].decode(errors="replace").strip())
            if len(added) == MAX_ADDED_LINES:
                break
    return Change(paths, added)


def names_before_staging(project: Project, paths: Collection[str]) -> list[str]:
    """What these files were called, if `git mv` has renamed them and no commit says so yet."""
    if not paths or not project.repo.head:
        return []
    options = ("--cached", "-M", "--diff-filter=R", "--name-status", "-z")
    fields = os.fsdecode(project.repo.git.attempt("diff-index", *options, project.repo.head, "--").stdout).split("\0")
    return [old for old, new in zip(fields[1::3], fields[2::3], strict=True) if new in paths]
