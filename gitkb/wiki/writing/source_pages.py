"""Writes what one snapshot says to the page of its source."""

from collections.abc import Sequence
from datetime import date

from gitkb.text.markdown import inline
from gitkb.wiki.markup.claims import Citation, citations
from gitkb.wiki.markup.editing import without_claim
from gitkb.wiki.markup.language import Language
from gitkb.wiki.reading.digest import Claim, Digest
from gitkb.wiki.reading.quotes import squeeze
from gitkb.wiki.storage.pages import Page
from gitkb.wiki.storage.raws import Raw
from gitkb.wiki.writing.drafts import Draft

JUDGED_FIELD = "judged_raw"


def write_reading(page: Draft, raw: Raw, digest: Digest) -> None:
    """Writes a judge's summary and claims."""
    if digest.supersede:
        _remove(page, _bare_quotes(page, "summary", "points"))
    is_newest = raw.name not in page.sources[:-1]
    if digest.summary and is_newest:
        _demote_opening(page)
        page.summarise("summary", digest.summary, raw.name, digest.links, replacing=page.sources)
    if is_newest:
        page.fields[JUDGED_FIELD] = raw.name
    write_points(page, digest.claims)


def write_points(page: Draft, claims: Sequence[Claim]) -> None:
    """The first claim stands in for a summary, if the page has none."""
    for claim in claims:
        if not page.lines("summary") and not claim.code:
            page.claim("summary", claim, lead="")
        page.claim("points", claim)


def renew_opening(page: Draft, opening: Claim) -> None:
    """Has a new snapshot's opening stand in for the summary, where the last one's did."""
    standing_in = _bare_quotes(page, "summary")
    if len(standing_in) != 1 or len(page.lines("summary")) != 1 or _is_quote_of(standing_in[0], opening):
        return
    _demote_opening(page)
    _remove(page, [claim for claim in _bare_quotes(page, "points") if _is_quote_of(claim, opening)])
    page.state("summary", opening, lead="")


def note_snapshot(page: Draft, raw: Raw, language: Language) -> None:
    origin = f"<{raw.url.replace('>', '%3E').replace('<', '%3C')}>" if raw.url else language.say("local-file")
    link = f"[{inline(raw.name)}](../../{raw.name.replace(' ', '%20')})"
    page.add("notes", [language.say("fetched", raw.fetched or date.today(), origin, link)])


def judged_raw(page: Page) -> str:
    """Names the newest raw that a judge has read. A page without the field shows it by its worded claims."""
    worded = {claim.raw for claim in page.citations if claim.text}
    return page.text(JUDGED_FIELD) or next((raw for raw in reversed(page.sources) if raw in worded), "")


def _demote_opening(page: Draft) -> None:
    """Moves a passage that stood in for the summary to the other claims."""
    opening = page.lines("summary")
    if len(opening) == 1 and any(claim.quote and claim.section == "summary" for claim in citations(page.body)):
        page.put("points", [f"- {opening[0]}", *page.lines("points")])
        page.put("summary", [])


def _bare_quotes(page: Draft, *sections: str) -> list[Citation]:
    claims = [claim for claim in citations(page.body) if claim.section in sections]
    return [claim for claim in claims if claim.quote and not claim.text and not claim.code]


def _is_quote_of(claim: Citation, other: Claim) -> bool:
    return squeeze(claim.quote) == squeeze(other.quote)


def _remove(page: Draft, claims: Sequence[Citation]) -> None:
    for claim in reversed(claims):
        page.body = without_claim(page.body, claim)
