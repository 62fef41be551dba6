"""Carries out a judge's corrections: claims that it retracts or replaces."""

from collections.abc import Sequence
from typing import NamedTuple

from gitkb.text.plain import shorten
from gitkb.wiki.markup.claims import Citation, citations, readable, statement
from gitkb.wiki.markup.editing import with_claim_replaced, without_claim
from gitkb.wiki.reading.digest import Claim, Digest
from gitkb.wiki.reading.quotes import MIN_QUOTE, squeeze
from gitkb.wiki.storage.raws import Raw
from gitkb.wiki.writing.change import Change
from gitkb.wiki.writing.drafts import Draft
from gitkb.wiki.writing.retiring import pages_citing
from gitkb.wiki.writing.topics import settle_sources, topic_slug


class _Held(NamedTuple):
    page: Draft
    claim: Citation


def correct(change: Change, source: Draft, raw: Raw, digest: Digest, version: str) -> list[str]:
    """Touches only claims that cite this source. Gives the corrections that named no one claim."""
    wanted: list[tuple[str, Claim | None, str]] = [(words, None, "") for words in digest.retract]
    wanted += [(claim.replaces, claim, "") for claim in digest.claims if claim.replaces]
    for topic in digest.pages:
        slug = topic_slug(change, topic.type, topic.slug or topic.title)
        wanted += [(claim.replaces, claim, slug) for claim in topic.claims if claim.replaces]
    pages = pages_citing(change, source) if wanted else []
    missed = []
    for words, new, slug in wanted:
        found = _find([page for page in pages if slug in ("", page.slug)], source, words)
        for page, old in reversed(found):
            if new:
                _replace(change, page, old, new)
                page.draw_on(raw, version)
            else:
                page.body = without_claim(page.body, old)
            settle_sources(change, page)
        if found:
            change.log(f"{'replaced' if new else 'retracted'}: {shorten(words, 200)}")
        else:
            missed.append(f"the correction of '{words}', which names no one claim of this source")
            change.vault.reporter.warn(f"no one claim of this source has the words: {shorten(words, 120)}")
    return missed


def _find(pages: Sequence[Draft], source: Draft, words: str) -> list[_Held]:
    """Finds the claims with this statement or quote. A part of one will do, if it tells the claim from all others."""
    wanted = squeeze(readable(words))
    held = [_Held(page, claim) for page in pages for claim in citations(page.body)]
    held = [each for each in held if each.claim.raw in source.sources and each.claim.section != "contradictions"]
    whole = [each for each in held if wanted and wanted in _wordings(each.claim)]
    if whole or len(wanted) < MIN_QUOTE:
        return whole
    partial = [each for each in held if any(wanted in wording for wording in _wordings(each.claim))]
    return partial if len({squeeze(each.claim.quote) for each in partial}) == 1 else []


def _wordings(claim: Citation) -> tuple[str, str]:
    return squeeze(readable(claim.text)), squeeze(claim.quote)


def _replace(change: Change, page: Draft, old: Citation, new: Claim) -> None:
    citation = change.vault.language.say("citation", new.raw)
    said = statement(new.text, new.quote, new.links)
    page.body = with_claim_replaced(page.body, old, said, citation, new.raw, new.code)
    page.link_all(new.links)
