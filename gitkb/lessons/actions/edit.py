"""Corrects one lesson, pending or flushed, in one commit."""

import os
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gitkb.errors import GitkbError
from gitkb.lessons.actions.add import sorted_answers
from gitkb.lessons.actions.discard import refuse_discarded, write_discard
from gitkb.lessons.actions.editing import free_path, page_bytes, pages_linking_to, relinked_bytes
from gitkb.lessons.actions.refresh import refresh_buffer
from gitkb.lessons.actions.review import read_rewording
from gitkb.lessons.actions.rewriting import Statement, restated_stem, rewritten, stated_on
from gitkb.lessons.model import Occurrences, category_of
from gitkb.lessons.pages.details import stated_details
from gitkb.lessons.pages.drafts import draft_pages
from gitkb.lessons.pages.evidence import find_anchors
from gitkb.lessons.pages.rendering import page_path, render_page
from gitkb.lessons.state.catalog import discards, load_pages, pages_holding
from gitkb.lessons.state.former_ids import REWORDED_AS, current_name, former_ids
from gitkb.lessons.state.pending import pending
from gitkb.lessons.syntax.guards import checked_guard
from gitkb.lessons.syntax.names import resolve_name
from gitkb.lessons.syntax.wording import refuse_secret, refuse_unknown_category
from gitkb.store.config import DISCARDS_DIR
from gitkb.store.pages import Page, stem_of
from gitkb.store.project import Project
from gitkb.store.transaction import Transaction, transaction
from gitkb.text.keys import lesson_id

MAX_LISTED = 200  # Paths, or guards.


@dataclass(frozen=True)
class Edited:
    id: str
    pages: list[str]
    commit: str | None = None


class Correction(NamedTuple):
    """What somebody asks for. None keeps a value."""

    text: str | None = None
    category: str | None = None
    severity: str | None = None
    paths: Sequence[str] | None = None
    guards: Sequence[str] | None = None


class Target(NamedTuple):
    """The lesson to correct: on these pages, or else pending with these mentions."""

    stated: Statement
    pages: list[Page]
    mentions: Occurrences


def edit(project: Project, name: str, correction: Correction) -> Edited:
    with transaction(project.repo, "edit a lesson") as changes:
        target = find_target(project, name)
        old = target.stated
        new = _corrected(project, old, correction)
        if target.pages:
            written = _rewrite_pages(project, changes, target, correction)
        else:
            written = [_write_page(project, changes, target.mentions, new)] if new != old else []
        if not written:
            return Edited(old.id, [])

        if old.is_hand_written:
            new = new._replace(id=stem_of(written[0]))
        if new.id != old.id:
            _retire_old_id(project, changes, old, new)
        _warn_of_surprises(project, target, new)
        commit = changes.commit(project.config.subject("edit", "docs(knowledge): edit {id}", id=old.id[:60]))
        refresh_buffer(project)
    return Edited(new.id, written, commit)


def find_target(project: Project, name: str) -> Target:
    """A page's name stands for the lesson that heads it."""
    pages = {page.path: page for page in load_pages(project)}
    waiting = pending(project)
    discarded = discards(project)
    ids = {*waiting, *(id_ for page in pages.values() for id_ in page.lessons)} - discarded.keys()
    name = current_name(project, name, ids, pages)
    refuse_discarded(project, name.strip().lower())
    named = resolve_name(name, ids, pages, "lesson or page")
    if named.key in waiting:
        return Target(_stated_in(project, waiting[named.key]), [], waiting[named.key])

    if named.is_page:
        stated = stated_on(pages[named.key])
        refuse_discarded(project, stated.id.lower())
    else:
        holder = next(page for page in pages.values() if named.key in page.lessons)
        stated = stated_on(holder, named.key)
    twins = [page for page in pages.values() if stated.id in page.lessons]
    return Target(stated, twins or [pages[named.key]], [])


def _stated_in(project: Project, mentions: Occurrences) -> Statement:
    first = mentions[0]
    anchors = find_anchors(project, mentions).values()
    return Statement(
        id=first.id,
        type=first.type,
        text=first.text,
        category=category_of(mentions, project.config.categories),
        severity=stated_details(mentions).get("severity") or "",
        paths=list(dict.fromkeys(path for paths in anchors for path in paths)),
        guards=list(dict.fromkeys(guard for mention in mentions for guard in mention.guards)),
    )


def _corrected(project: Project, old: Statement, correction: Correction) -> Statement:
    """Checks each value that is given, and puts it in the place of the old one."""
    new = old
    if correction.text is not None:
        kind, category, text = read_rewording(correction.text, project)
        new = new._replace(type=kind or old.type, category=category or old.category, text=text)
    if (new.type, new.text) != (old.type, old.text) and not old.is_hand_written:
        new = new._replace(id=lesson_id(new.type, new.text))
    if correction.category is not None:
        new = new._replace(category=correction.category.strip().lower())
        refuse_unknown_category(new.category, project.config)
    if correction.severity:
        details, _ = sorted_answers(new.type, {"severity": correction.severity})
        new = new._replace(severity=str(details.get("severity", "")))
    elif correction.severity is not None or new.type != old.type:
        new = new._replace(severity="")
    if correction.paths is not None:
        new = new._replace(paths=_checked_list(correction.paths, "files"))
    if correction.guards is not None:
        guards = _checked_list(correction.guards, "guards")
        new = new._replace(guards=[checked_guard(guard).written for guard in guards])
    return new


def _checked_list(values: Sequence[str], what: str) -> list[str]:
    distinct = [value for value in dict.fromkeys(values) if value.strip()]
    if len(distinct) > MAX_LISTED:
        raise GitkbError(f"that is over the limit of {MAX_LISTED} {what}", hint="name a folder, or use a glob")
    return distinct


def _write_page(project: Project, changes: Transaction, mentions: Occurrences, new: Statement) -> str:
    refuse_secret(new.text, "the lesson")
    stated = []
    for mention in mentions:
        mention = mention.reworded(new.id, new.type, new.text)._replace(category=new.category)
        stated.append(mention._replace(severity=new.severity, guard_lines="\n".join(new.guards)))
    (draft,) = draft_pages(project, [stated])
    draft = draft._replace(paths=new.paths)
    page = render_page(project, draft)
    path = page_path(project, draft, page)
    changes.write(path, page)
    return path


def _rewrite_pages(project: Project, changes: Transaction, target: Target, correction: Correction) -> list[str]:
    """Gives the path of each page that changed. Twins may differ, so each keeps what the correction leaves open."""
    restated = {}
    moves: dict[str, str] = {}
    for page in target.pages:
        old = target.stated if target.stated.is_hand_written else stated_on(page, target.stated.id)
        new = _corrected(project, old, correction)
        if new.type != old.type and len(page.lessons) > 1:
            hint = "add it anew with 'gitkb add', and discard this one"
            raise GitkbError(f"{page.path} holds several lessons, so one cannot change its type", hint)
        if new != old:
            restated[page.path] = (old, new)
        stem = restated_stem(page, old, new)
        if stem != page.stem:
            moves[page.path] = free_path(project, stem, posixpath.dirname(page.path), moves.values())

    for page in pages_linking_to(load_pages(project), moves):
        changes.write(page.path, relinked_bytes(project, page, moves))
    for page in target.pages:
        if page.path in restated:
            data = relinked_bytes(project, page, moves) if moves else page_bytes(project, page)
            changes.delete(page.path)
            changes.write(moves.get(page.path, page.path), rewritten(page, data, *restated[page.path]))
    return [moves.get(path, path) for path in restated]


def _retire_old_id(project: Project, changes: Transaction, old: Statement, new: Statement) -> None:
    old_id, new_id = old.id.lower(), new.id.lower()
    if new_id in discards(project) and former_ids(project).get(new_id) == old_id:
        changes.delete(f"{DISCARDS_DIR}/{new_id}.md")  # It is edited back.
    else:
        refuse_discarded(project, new_id)
    successor = f"{new.id}.md" if new.is_hand_written else new.id
    write_discard(changes, old_id, old.type, old.text, REWORDED_AS + successor)


def _warn_of_surprises(project: Project, target: Target, new: Statement) -> None:
    old = target.stated
    warn = project.reporter.warn
    for guard in old.guards:
        if guard not in new.guards:
            warn(f"removed the guard: {guard}")
    for path in new.paths:
        if path not in old.paths and not os.path.lexists(project.root / path) and not project.repo.is_tracked(path):
            warn(f"{path} does not exist")
    if new.id == old.id:
        return
    for page in target.pages:
        others = [id_ for id_ in page.lessons if id_ not in (old.id, new.id)]
        if others:
            warn(f"its page also holds {', '.join(others[:5])}, whose words stay as they are")
    own_paths = {page.path for page in target.pages}
    for path in pages_holding(project, [new.id]).get(new.id, []):
        if path not in own_paths:
            warn(f"{path} holds the same lesson; 'gitkb fold' joins two pages")
