"""What the commands that change an existing page share."""

from collections.abc import Collection, Iterable
from typing import Any
from urllib.parse import quote

from gitkb.errors import GitkbError
from gitkb.lessons.pages.links import relinked
from gitkb.store import frontmatter
from gitkb.store.files import read_limited
from gitkb.store.mirror import MAX_PAGE_BYTES
from gitkb.store.pages import Page, stem_of
from gitkb.store.project import Project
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
