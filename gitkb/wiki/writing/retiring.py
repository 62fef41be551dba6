"""Marks the claims that a source has dropped, on every page that holds them, and lifts the mark if they return."""

from dataclasses import dataclass, field
from datetime import date
from functools import cache

from gitkb.wiki.markup.claims import citations, plain
from gitkb.wiki.markup.editing import with_mark
from gitkb.wiki.storage.catalog import Catalog
from gitkb.wiki.writing.change import Change
from gitkb.wiki.writing.drafts import Draft


@dataclass
class Retired:
    """Each list holds claims as they read."""

    gone: list[str] = field(default_factory=list)
    returned: list[str] = field(default_factory=list)


def pages_citing(change: Change, source: Draft) -> list[Draft]:
    """Opens the pages that draw on any snapshot of the source, and gives them with those that were open."""
    catalog = Catalog(change.vault)
    for raw in source.sources:
        for listed in catalog.citing(raw):
            change.open(listed.name)
    return list(change.drafts.values())


def retire(change: Change, source: Draft) -> Retired:
    """Call it after all other edits, since a mark alone does not count as compiling a page."""
    retired = Retired()
    if len(source.sources) > 1:
        for page in pages_citing(change, source):
            mark_gone(change, page, source, retired)
    return retired


def mark_gone(change: Change, page: Draft, source: Draft, retired: Retired) -> None:
    raw_named = cache(change.raw)
    newest = raw_named(source.sources[-1])
    if newest is None:
        return
    claims = [(each, raw_named(each.raw)) for each in citations(page.body) if each.raw in source.sources]
    gone = {claim for claim, raw in claims if raw and raw.has_lost(claim, newest)}
    was_edited = page.body != page.page.body
    for claim, raw in reversed(claims):
        if claim.quote:
            phrase, is_due = "gone", claim in gone
        else:
            # A summary has no quote to look for. On a topic's page it stands or falls with the claims beside it.
            beside = [each for each, _ in claims if each.raw == claim.raw and each.quote and page is not source]
            has_changed = raw is not None and not raw.has_text(newest.body)
            phrase = "behind"
            is_due = bool(gone.intersection(beside)) if beside else has_changed
        if is_due == claim.is_marked:
            continue
        mark = change.vault.language.say(phrase, newest.fetched or date.today()) if is_due else ""
        page.body = with_mark(page.body, claim, mark)
        page.is_compiled = was_edited
        listed = retired.gone if is_due else retired.returned
        words = plain(claim.quote)
        if words and words not in listed and claim.section != "contradictions":
            listed.insert(0, words)
