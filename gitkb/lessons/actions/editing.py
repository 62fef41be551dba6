"""What the commands that change an existing page share."""

import os
from collections.abc import Collection, Iterable, Mapping
from typing import Any
from urllib.parse import quote

from gitkb.errors import GitkbError
from gitkb.lessons.pages.links import relinked
from gitkb.lessons.state.catalog import page_digests
from gitkb.store import frontmatter
from gitkb.store.config import PHASES, SEVERITIES
from gitkb.store.files import numbered, read_limited
from gitkb.store.mirror import MAX_PAGE_BYTES
from gitkb.store.pages import Page, listed, stem_of
from gitkb.store.project import Project
from gitkb.text.file_style import saved_like
from gitkb.text.markdown import inline
from gitkb.text.plain import decode

FOLDED_HEADING = "## Folded from: "


def page_bytes(project: Project, page: Page) -> bytes:
    """Reads the file as it is, with its line ends and comments, also where a sparse checkout leaves it out."""
    if page.problem:
        raise GitkbError(page.problem, hint="mend the page first; 'gitkb lint' says how")
    try:
        return read_limited(project.path(page.path), MAX_PAGE_BYTES)
    except FileNotFoundError:
        return next(project.repo.read_blobs([f":{page.path}"], MAX_PAGE_BYTES)) or b""


def source_entries(data: bytes) -> list[Any]:
    """Gives a page's `sources` as written, with any keys that people added."""
    entries = (frontmatter.parse(decode(data)).meta or {}).get("sources")
    if isinstance(entries, list):
        return entries
    return [entries] if entries else []


def pages_linking_to(pages: Iterable[Page], paths: Collection[str]) -> list[Page]:
    """Finds the other pages that link to any of these."""
    stems = {stem_of(path) for path in paths}
    spellings = stems | {quote(stem) for stem in stems}
    moved_away = dict.fromkeys(paths, "gone.md")
    linking = []
    for page in pages:
        if page.path in paths or not any(spelling in page.body for spelling in spellings):
            continue
        # A page links there if moving the files would change it.
        if relinked(page.body, page.path, moved_away) != page.body:
            linking.append(page)
    return linking


def was_written_by_hand(page: Page) -> bool:
    """Tells whether the page holds lessons only because their pages were folded into it."""
    own_text, folded_heading, _ = page.body.partition(FOLDED_HEADING)
    if not folded_heading or not page.sources:
        return False
    return not any(inline(text).rstrip(".。") in own_text for text in page.wordings)


def free_path(project: Project, stem: str, folder: str, reserved: Iterable[str] = ()) -> str:
    """Numbers the name if a file or one of the `reserved` paths has it."""
    taken = {path.lower() for path in [*page_digests(project), *reserved]}
    paths = (f"{folder}/{name}.md" for name in numbered(stem))
    return next(path for path in paths if path.lower() not in taken and not os.path.lexists(project.root / path))


def as_front_matter(page: Page) -> dict[str, Any]:
    """Copies an SDD page's metadata from its table, which nobody reads once the page has front matter."""
    meta = {"type": page.type, "category": page.category, "title": page.title, "keywords": page.keywords or None}
    details = {key: value for key, value in page.details.items() if value in (*PHASES, *SEVERITIES)}
    phases = [phase for phase in listed(page.details.get("phases")) if phase in PHASES]
    return meta | details | {"phases": phases or None}


def relinked_bytes(project: Project, page: Page, new_paths: Mapping[str, str]) -> bytes:
    data = page_bytes(project, page)
    text = decode(data, "surrogateescape")
    new_text = relinked(text, page.path, new_paths)
    return data if new_text == text else saved_like(data, new_text)
