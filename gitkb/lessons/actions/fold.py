"""Folds pages into the first, removes the others, and mends the links to them."""

from collections.abc import Sequence
from dataclasses import dataclass

from gitkb.errors import GitkbError
from gitkb.lessons.actions.editing import page_bytes, pages_linking_to, relinked_bytes
from gitkb.lessons.actions.joining import join_pages
from gitkb.lessons.actions.refresh import refresh_buffer
from gitkb.lessons.pages.links import relinked
from gitkb.lessons.state.catalog import load_pages
from gitkb.lessons.state.former_ids import current_name
from gitkb.lessons.syntax import folding
from gitkb.lessons.syntax.names import find_named, only_match
from gitkb.store.files import size_label
from gitkb.store.mirror import MAX_PAGE_BYTES
from gitkb.store.pages import Page
from gitkb.store.project import Project
from gitkb.store.transaction import transaction
from gitkb.text.plain import counted, shorten


@dataclass(frozen=True)
class Folded:
    page: str
    removed: list[str]
    relinked: list[str]
    commit: str


def fold(project: Project, names: Sequence[str]) -> Folded:
    """Joins the named pages. A lesson's id names the page that holds it, if only one does."""
    with transaction(project.repo, "fold") as changes:
        pages = load_pages(project)
        named = [_page_named(project, name, pages) for name in names]
        first, *others = {page.path: page for page in named}.values()
        if not others:
            raise GitkbError("folding takes two different pages or more", hint="name the page to keep first")
        removed = [page.path for page in others]
        new_paths = dict.fromkeys(removed, first.path)

        data = relinked_bytes(project, first, new_paths)
        for other in others:
            other_body = relinked(other.body, other.path, new_paths)
            data = join_pages(first, data, other._replace(body=other_body), page_bytes(project, other))
            changes.delete(other.path)
        if len(data) > MAX_PAGE_BYTES:
            raise GitkbError(f"the joined page would be over the limit of {size_label(MAX_PAGE_BYTES)}")
        changes.write(first.path, data)

        linking = [page for page in pages_linking_to(pages, removed) if page.path != first.path]
        for page in linking:
            changes.write(page.path, relinked_bytes(project, page, new_paths))

        commit = changes.commit(_commit_message(project, first, removed))
        refresh_buffer(project)
    return Folded(first.path, removed, [page.path for page in linking], commit)


def _page_named(project: Project, name: str, pages: Sequence[Page]) -> Page:
    by_path = {page.path: page for page in pages}
    ids = {id_ for page in pages for id_ in page.lessons}
    keys = {match.key for match in find_named(current_name(project, name, ids, by_path), ids, by_path)}
    paths = [page.path for page in pages if page.path in keys or not keys.isdisjoint(page.lessons)]
    return by_path[only_match(name, paths, "page")]


def _commit_message(project: Project, first: Page, removed: Sequence[str]) -> str:
    fields = {"pages": counted(len(removed), "page"), "count": len(removed), "page": shorten(first.stem, 60)}
    subject = project.config.subject("fold", "docs(knowledge): fold {pages} into {page}", **fields)
    return "\n".join([subject, "", *(folding.fold(f"- {path}", keep=3) for path in removed)])
