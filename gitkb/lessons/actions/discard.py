"""Retires lessons for good. A discard file keeps the text, since a line added to the buffer by hand is in no commit."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gitkb.errors import GitkbError
from gitkb.lessons.actions.editing import page_bytes, pages_linking_to, was_written_by_hand
from gitkb.lessons.actions.refresh import refresh_buffer
from gitkb.lessons.actions.trimming import without_lessons
from gitkb.lessons.state.catalog import discards, load_pages
from gitkb.lessons.state.former_ids import current_name
from gitkb.lessons.state.pending import pending
from gitkb.lessons.state.retired import how_to_bring_back, reason_in
from gitkb.lessons.syntax.names import resolve_name
from gitkb.store import frontmatter
from gitkb.store.config import DISCARDS_DIR
from gitkb.store.pages import Page
from gitkb.store.project import Project
from gitkb.store.transaction import Transaction, transaction
from gitkb.text.formatters import shielded
from gitkb.text.markdown import prose
from gitkb.text.plain import counted, one_line
from gitkb.text.secrets import redact


@dataclass(frozen=True)
class Discarded:
    discarded: list[str]
    removed: list[str]
    edited: list[str]
    commit: str | None = None


class _Wording(NamedTuple):
    type: str
    text: str


def discard(project: Project, names: Sequence[str], reason: str | None = None) -> Discarded:
    """Retires the named lessons. A page's name stands for all that the page holds."""
    with transaction(project.repo, "discard") as changes:
        pages = load_pages(project)
        already_discarded = discards(project)
        wordings = _wordings_by_id(project, pages)
        paths = [page.path for page in pages]
        names = [current_name(project, name, wordings, paths) for name in names]
        ids, named_paths = _resolve(names, {*wordings, *already_discarded}, pages)

        new_ids = [id_ for id_ in ids if id_ not in already_discarded]
        affected = [page for page in pages if not set(_ids_of(page)).isdisjoint(ids)]
        if not new_ids and not affected:
            return Discarded([], [], [])

        for id_ in new_ids:
            write_discard(changes, id_, wordings[id_].type, wordings[id_].text, reason)

        retired = {*ids, *already_discarded}
        removed, edited = [], []
        for page in affected:
            is_emptied = retired.issuperset(_ids_of(page))
            if is_emptied and (page.path in named_paths or not was_written_by_hand(page)):
                changes.delete(page.path)
                removed.append(page.path)
            else:
                changes.write(page.path, without_lessons(page, page_bytes(project, page), ids))
                edited.append(page.path)
        for page in pages_linking_to(pages, removed):
            project.reporter.warn(f"{page.path} links to a page that is being removed; take the link out")

        commit = changes.commit(_commit_message(project, ids))
        refresh_buffer(project)
    return Discarded(ids, removed, edited, commit)


def write_discard(changes: Transaction, id_: str, kind: str, text: str, reason: str | None = None) -> None:
    """Writes no date and no name, so that two branches that discard one lesson write the same file."""
    meta = {"id": id_, "type": kind, "reason": redact(one_line(reason or "")) or None}
    changes.write(f"{DISCARDS_DIR}/{id_}.md", frontmatter.render(meta, shielded(prose(redact(text)))))


def refuse_discarded(project: Project, id_: str) -> None:
    text = discards(project).get(id_)
    if text is not None:
        raise GitkbError(f"that lesson was discarded: {reason_in(text)}", hint=how_to_bring_back(id_))


def _wordings_by_id(project: Project, pages: Sequence[Page]) -> dict[str, _Wording]:
    """Collects every lesson that can be discarded, pending or on a page."""
    wordings = {}
    for id_, mentions in pending(project).items():
        wordings[id_] = _Wording(mentions[0].type, mentions[0].text)
    for page in pages:
        texts = {source.id: source.text for source in page.sources}
        for id_ in _ids_of(page):
            wordings[id_] = _Wording(page.type, texts.get(id_) or page.title)
    return wordings


def _resolve(names: Sequence[str], known_ids: Collection[str], pages: Sequence[Page]) -> tuple[list[str], set[str]]:
    """Gives the ids that the names stand for, and the paths of the pages that were named as a whole."""
    by_path = {page.path: page for page in pages}
    ids, paths = [], set()
    for name in names:
        named = resolve_name(name, known_ids, by_path, "lesson or page")
        if named.is_page:
            ids += _ids_of(by_path[named.key])
            paths.add(named.key)
        else:
            ids.append(named.key)
    return list(dict.fromkeys(ids)), paths


def _ids_of(page: Page) -> list[str]:
    return page.lessons or [page.stem.lower()]


def _commit_message(project: Project, ids: Sequence[str]) -> str:
    lessons = counted(len(ids), "lesson")
    subject = project.config.subject("discard", "docs(knowledge): discard {lessons}", lessons=lessons, count=len(ids))
    return "\n".join([subject, "", *(f"- {id_}" for id_ in ids)])
