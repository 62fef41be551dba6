"""Builds the site in a folder."""

import os
from dataclasses import dataclass
from pathlib import Path

from gitkb.errors import GitkbError
from gitkb.lessons.state.pending import report_gaps
from gitkb.recall.model import DOCUMENT, WIKI
from gitkb.site.contents import gather
from gitkb.site.folder import File, synchronise
from gitkb.site.pages import FOLDERS, site_files
from gitkb.store.project import Project

DEFAULT_FOLDER = ".gitkb/site"


@dataclass(frozen=True)
class Built:
    out: str  # Relative to the repository root, unless it is outside.
    url: str
    pages: int
    pending: int
    wiki_pages: int
    candidates: int
    written: int
    removed: int
    documents: int = 0


def build_site(project: Project, out: str | None = None) -> Built:
    """`out` is a path as the user typed it."""
    top = project.path(DEFAULT_FOLDER) if out is None else _chosen_folder(project, out)
    report_gaps(project)
    contents = gather(project)
    files = list(site_files(contents))
    if top == project.root / DEFAULT_FOLDER:
        if top.resolve() != top:  # The ignore file would hide whatever else is kept where the link leads.
            raise GitkbError(f"{DEFAULT_FOLDER} is reached through a symbolic link", hint="choose a folder with --out")
        files.insert(0, File.of(".gitignore", "*"))
    changes = synchronise(top, files, FOLDERS, project.reporter)
    pending = sum(article.path is None for article in contents.articles)
    wiki_pages = sum(article.type == WIKI for article in contents.articles)
    documents = sum(article.type == DOCUMENT for article in contents.articles)
    return Built(
        out=(top.relative_to(project.root) if top.is_relative_to(project.root) else top).as_posix(),
        url=(top / "index.html").as_uri(),
        pages=len(contents.articles) - pending - wiki_pages - documents,
        pending=pending,
        wiki_pages=wiki_pages,
        candidates=len(contents.candidates),
        written=changes.written,
        removed=changes.removed,
        documents=documents,
    )


def _chosen_folder(project: Project, out: str) -> Path:
    """The user may name any folder, but a link that came with the repository may not redirect it."""
    if not out:
        raise GitkbError("--out is empty", hint=f"name a folder, or leave it out to get {DEFAULT_FOLDER}")
    path = Path(os.path.abspath(os.path.expanduser(out)))
    if path.is_relative_to(project.root / ".git"):
        raise GitkbError(f"{out} is among git's own files", hint="choose another folder with --out")
    for ancestor in reversed([path, *path.parents]):
        real_ancestor = Path(os.path.realpath(ancestor))
        if real_ancestor.is_relative_to(project.root):
            inside = real_ancestor / path.relative_to(ancestor)
            return project.path(inside.relative_to(project.root).as_posix())
    return path
