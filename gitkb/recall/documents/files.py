"""Finds the files that `[recall] documents` names. A repository that names none never imports this."""

import os
import re
import stat
import time
from collections.abc import Sequence
from contextlib import suppress

from gitkb.store.config import RULE_PREFIXES, SDD_FOLDERS
from gitkb.store.project import Project
from gitkb.store.stamps import stamp_of
from gitkb.wiki.location import find_vault

MAX_DOCUMENTS = 5000
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
SDD_KNOWLEDGE = tuple(f"{folder}/session/knowledge.yaml" for folder in SDD_FOLDERS)

_KNOWLEDGE_FILE = r"(?i)(?:^|/)knowledge(?:/[^/]+)?\.ya?ml$"  # SDD's file, and the archives beside it.
_BLANK_FORM = r"(?i)(?:^|/)(?:0+-|_)?(?:(?:adr|rfc|decision|incident|post-?mortem)[-_])?template\.\w+$"
_USUAL_FOLDER = (
    r"(?i)((?:[^/]+/){0,3}?(?:adrs?|decisions|(?:architecture[-_])?decision[-_](?:records|log)"
    r"|architecture[-_]decisions|post[-_]?mortems?|incidents|incident[-_]reports|retrospectives|runbooks|rfcs"
    r"|障害報告書?|ポストモーテム|意思決定記録))/"
)
_NOT_OURS = r"(?i)(?:^|/)(?:vendor|third[-_]party|node_modules|tests?|testdata|fixtures|templates|examples?)/"
_MAX_OFFERED = 10


def document_stamps(project: Project, patterns: Sequence[str]) -> dict[str, int]:
    """Gives, by path, a number that changes when the document does. Links are left out."""
    paths = _matching(project, [project.config.file.path("recall.documents", pattern) for pattern in patterns])
    if len(paths) > MAX_DOCUMENTS:
        problem = f"names {len(paths):,} files, over the limit of {MAX_DOCUMENTS:,}"
        raise project.config.file.error("recall.documents", problem, hint="name fewer folders")
    now = time.time_ns()
    stamps = {}
    for path in paths:
        with suppress(OSError):
            status = os.lstat(f"{project.root}/{path}")
            if stat.S_ISREG(status.st_mode):
                stamps[path] = stamp_of(status, now)
    return stamps


def usual_places(project: Project, patterns: Sequence[str]) -> list[str]:
    """Lists the places where teams often keep such documents, and which hold one that `patterns` do not name."""
    named = document_stamps(project, patterns) if patterns else {}
    places = set()
    for path in _matching(project, [f"**/*{suffix}" for suffix in MARKDOWN_SUFFIXES]):
        folder = re.match(_USUAL_FOLDER, path)
        if folder and path not in named and not re.search(_NOT_OURS, folder[0]):
            places.add(folder[1])
    places.update(path for path in SDD_KNOWLEDGE if path not in named and (project.root / path).is_file())
    return sorted(places, key=lambda place: (place.count("/"), place))[:_MAX_OFFERED]


def _matching(project: Project, patterns: Sequence[str]) -> list[str]:
    """A file that git ignores counts only if it is named outright."""
    # With `icase`, git would look into every folder of the work tree.
    pathspecs = [":(glob)" + re.sub(r"\*\.md$", "*.[mM][dD]", pattern) for pattern in patterns]
    listed = project.repo.git.fields("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *pathspecs)
    own_prefixes = _own_prefixes(project)
    paths = set()
    for path in [*listed, *filter(lambda pattern: (project.root / pattern).is_file(), patterns)]:
        is_readable = path.lower().endswith(MARKDOWN_SUFFIXES) or re.search(_KNOWLEDGE_FILE, path)
        is_own = path.startswith(own_prefixes) or path == project.config.buffer
        if is_readable and path.isprintable() and not is_own and not re.search(_BLANK_FORM, path):
            paths.add(path)
    return sorted(paths)


def _own_prefixes(project: Project) -> tuple[str, ...]:
    """What gitkb writes is recalled already, or is made from what is."""
    config = project.config
    folders = [".gitkb", config.pages_dir, config.templates_dir, *config.skill_dirs]
    vault = find_vault(project)
    if vault:
        folders += [(vault / name).relative_to(project.root).as_posix() for name in ("wiki", "raw")]
    return (*(f"{folder}/" for folder in folders), *RULE_PREFIXES.values())
