"""Changes what a page states of one lesson, and leaves every other line of it as it is."""

import re
from typing import Any, NamedTuple

from gitkb.lessons.actions.editing import as_front_matter, source_entries, was_written_by_hand
from gitkb.lessons.pages.body import Body
from gitkb.lessons.pages.corrections import as_corrected
from gitkb.lessons.pages.drafts import title_of
from gitkb.lessons.pages.rendering import name_of, statement_of
from gitkb.store import frontmatter
from gitkb.store.pages import Page, metadata_table
from gitkb.text.file_style import saved_like
from gitkb.text.formatters import unshielded
from gitkb.text.plain import decode
from gitkb.text.tokens import keywords
from gitkb.text.urls import find_urls

_KEYS_OF_A_TABLE = {"title", "category", "severity", "keywords"}


class Statement(NamedTuple):
    """What can be corrected about a lesson."""

    id: str
    type: str
    text: str
    category: str
    severity: str
    paths: list[str]
    guards: list[str]
    is_hand_written: bool = False  # Its text is then its page's title, and its id the stem.


def stated_on(page: Page, id_: str | None = None) -> Statement:
    """Reads one lesson, by default the one that heads the page, with any correction that was made by hand."""
    is_hand_written = id_ is None and (not page.lessons or was_written_by_hand(page))
    id_ = page.stem if is_hand_written else id_ or page.id
    text = _flushed_text(page, id_)
    if page.sources and _heads(page, id_) and not is_hand_written:
        text = as_corrected(page).wordings[0]
    severity = str(page.details.get("severity") or "").lower()
    return Statement(id_, page.type, text, page.category, severity, page.paths, list(page.guards), is_hand_written)


def restated_stem(page: Page, old: Statement, new: Statement) -> str:
    """Renames what gitkb derived from the old values. A name that somebody chose stays."""
    old_prefix = f"{old.type}-{old.category}-"
    if not page.stem.lower().startswith(old_prefix):
        return page.stem
    name = page.stem[len(old_prefix) :]
    if new.text != old.text and not old.is_hand_written:
        old_words = name_of(title_of(_flushed_text(page, old.id)))
        new_words = name_of(title_of(new.text)) or new.id
        derived = re.fullmatch(rf"{re.escape(old_words)}(-[0-9a-f]+)?", name)
        if derived and _heads(page, old.id):
            name = new_words + (derived[1] or "")
    stem = f"{new.type}-{new.category}-{name}"
    return page.stem if stem.lower() == page.stem.lower() else stem


def rewritten(page: Page, data: bytes, old: Statement, new: Statement) -> bytes:
    text = decode(data, "surrogateescape")
    document = frontmatter.parse(text)
    body = Body(unshielded(document.body))
    meta = _changed_values(old, new)
    if new.text != old.text:
        meta |= _reword(page, body, old, new)
    if new.id != old.id:
        meta["lessons"] = list(dict.fromkeys(new.id if id_ == old.id else id_ for id_ in page.lessons))
    entries = source_entries(data)
    restated_entries = [_restated_entry(entry, old, new) for entry in entries]
    if restated_entries != entries:
        meta["sources"] = restated_entries
    if "guards" in meta:
        meta["guard"] = None  # The other spelling of the key.

    for key in ("category", "keywords", "severity", "source"):
        if key in meta:
            body.set_row(key, meta[key])
    if "paths" in meta:
        body.replace_paths(old.paths, new.paths)

    if document.meta is not None:
        return frontmatter.edit(data, meta, body.text)
    if metadata_table(text).meta and _KEYS_OF_A_TABLE.issuperset(meta):
        return saved_like(data, body.text)
    return frontmatter.edit(data, as_front_matter(page) | meta, body.text)


def _changed_values(old: Statement, new: Statement) -> dict[str, Any]:
    changed = {}
    for key in ("type", "category", "severity", "paths", "guards"):
        if getattr(new, key) != getattr(old, key):
            changed[key] = getattr(new, key) or None
    return changed


def _reword(page: Page, body: Body, old: Statement, new: Statement) -> dict[str, Any]:
    """Puts the new words in the body, and gives the front matter that follows from them."""
    flushed = _flushed_text(page, old.id)
    is_headline = _heads(page, old.id)
    is_joined = new.id != old.id and new.id in page.lessons
    if is_joined:
        body.remove_wording(new.text if is_headline else flushed)
    for text in dict.fromkeys([flushed, old.text]):
        body.reword(text, new.text)

    meta: dict[str, Any] = {}
    if page.keywords:
        meta["keywords"] = _restated_keywords(page, old, new) or None
    if page.details.get("source") in find_urls(flushed):
        meta["source"] = next(iter(find_urls(new.text)), None)
    body.replace_links(find_urls(flushed), find_urls(new.text))
    if not is_headline:
        return meta

    title = title_of(new.text)
    was_corrected = old.text != flushed
    is_label = page.title != title_of(flushed) and not was_corrected and not old.is_hand_written
    if not is_label:
        meta["title"] = title
    if was_corrected or old.is_hand_written:
        body.set_heading(title)
    if statement_of(new.text, title):
        body.ensure_statement(new.text)
    return meta


def _restated_keywords(page: Page, old: Statement, new: Statement) -> list[str]:
    """Keeps those that somebody added, and drops those that only the old words had."""
    flushed = _flushed_text(page, old.id)
    if page.keywords == keywords(flushed) and _heads(page, old.id):
        return keywords(new.text)
    if old.is_hand_written:
        return page.keywords
    other_texts = [source.text for source in page.sources if source.id != old.id]
    remaining = " ".join([new.text, *other_texts]).lower()
    return [word for word in page.keywords if word.lower() in remaining or word.lower() not in flushed.lower()]


def _restated_entry(entry: Any, old: Statement, new: Statement) -> Any:
    if not isinstance(entry, dict):
        return entry
    if str(entry.get("id")).lower() == old.id and (new.id, new.text) != (old.id, old.text):
        entry = entry | {"id": new.id, "text": new.text}
    if new.category != old.category:
        entry = entry | {"category": new.category}
    return entry


def _flushed_text(page: Page, id_: str) -> str:
    return next((source.text for source in page.sources if source.id == id_ and source.text), page.title)


def _heads(page: Page, id_: str) -> bool:
    """Tells whether the page's title speaks for this lesson."""
    if not page.lessons or was_written_by_hand(page):
        return id_ == page.stem
    return id_ == (page.sources[0].id if page.sources else page.id)
