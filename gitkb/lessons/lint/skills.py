"""Rules for skills, after the Agent Skills specification."""

import os
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from gitkb.git.command import literal
from gitkb.lessons.lint.scope import Scope
from gitkb.store.lint import Problem

MAX_NAME_LENGTH = 64
MAX_DESCRIPTION_LENGTH = 1024
_LENGTHS = {"description": MAX_DESCRIPTION_LENGTH, "compatibility": 500}
_STANDARD_KEYS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")


def is_skill_name(name: str) -> bool:
    return len(name) <= MAX_NAME_LENGTH and name == name.lower() and bool(re.fullmatch(r"[^\W_]+(-[^\W_]+)*", name))


def validity(scope: Scope) -> Iterator[Problem]:
    for file in scope.skill_files:
        if file.error:
            yield Problem(file.path, file.error.message, file.error.line, file.error.hint, file.severity)
        elif not file.document or file.document.meta is None:
            hint = "start the file with name and description between two lines of ---"
            yield Problem(file.path, "the skill has no front matter", 1, hint, file.severity)
        else:
            meta, folder = file.document.meta, os.path.basename(os.path.dirname(file.path))
            for key, message, hint in _faults(meta, folder):
                yield Problem(file.path, message, file.document.line_of(key), hint, file.severity)
            # Only a warning: some agents define keys of their own.
            for key in meta:
                if key not in _STANDARD_KEYS:
                    message = f"'{key}' is not a standard key, and some agents refuse it"
                    yield Problem(file.path, message, file.document.line_of(key), "move it under 'metadata'", "warning")


def _faults(meta: dict[str, Any], folder: str) -> Iterator[tuple[str, str, str]]:
    for key in ("name", "description"):
        if not isinstance(meta.get(key), str) or not meta[key].strip():
            yield key, f"'{key}' is missing, or is not text", f"add a line '{key}: ...' to the front matter"
    name = meta.get("name")
    if isinstance(name, str) and name.strip():
        name = unicodedata.normalize("NFKC", name.strip())
        if not is_skill_name(name):
            hint = f"use up to {MAX_NAME_LENGTH} lower-case letters, digits and single hyphens"
            yield "name", f"'{name[:80]}' is not a valid name", hint
        elif name != unicodedata.normalize("NFKC", folder):
            yield "name", f"the name '{name}' differs from the folder's, '{folder}'", "rename one of them"
    for key, limit in _LENGTHS.items():
        if len(str(meta.get(key))) > limit:
            yield key, f"'{key}' is over the limit of {limit:,} characters", "shorten it"
    metadata = meta.get("metadata") or {}
    if not isinstance(metadata, dict) or not all(isinstance(value, str | None) for value in metadata.values()):
        yield "metadata", "'metadata' must map keys to text", "write each value on one line, in quotes"


def reserved_namespace(scope: Scope) -> Iterator[Problem]:
    """Skills that are already committed pass, here or on the branch being merged: a framework's own are named so."""
    repo = scope.project.repo
    for path in filter(scope.is_skill, scope.contents):
        folder = os.path.dirname(path)
        prefix = scope.config.reserved_prefix_of(os.path.basename(folder))
        if prefix:
            tips = filter(None, [repo.head, *repo.merge_heads()])
            if not any(repo.git.run("ls-tree", tip, "--", literal(path)) for tip in tips):
                hint = "rename the skill's folder, or list it under allowed_skills in the config"
                yield Problem(path, f"'{prefix}' is a reserved prefix", hint=hint)
