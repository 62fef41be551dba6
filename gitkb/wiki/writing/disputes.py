"""Compares a new raw with the pages that its own page links to, and writes both sides of what conflicts."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gitkb.wiki.markup.claims import cited, plain
from gitkb.wiki.markup.language import SECTIONS, Language
from gitkb.wiki.reader import Reader
from gitkb.wiki.reading.conflicts import disagreements
from gitkb.wiki.reading.digest import Digest, Dispute
from gitkb.wiki.reading.passages import passages
from gitkb.wiki.reading.quotes import squeeze
from gitkb.wiki.reading.versions import stated_version
from gitkb.wiki.storage.catalog import Catalog
from gitkb.wiki.storage.raws import Raw
from gitkb.wiki.storage.vault import Vault
from gitkb.wiki.writing.change import Change
from gitkb.wiki.writing.drafts import Draft

MAX_PER_PAGE = 5


class Side(NamedTuple):
    page: Draft
    raw: Raw
    quote: str
    version: str


def find_disputes(
    change: Change, page: Draft, raw: Raw, digest: Digest, linked: Sequence[Draft], reader: Reader
) -> list[tuple[Side, Side]]:
    """Gives each as the old side and the new.

    A page is among the `linked` to be compared with its own last snapshot.
    """
    ours = _sentences(raw)
    theirs = {draft.slug: _sides(change, draft, raw) for draft in linked}
    found = []
    for sides in theirs.values():
        pairs = list(disagreements(ours, [side.quote for side in sides]))[:MAX_PER_PAGE]
        found += [(sides[old], Side(page, raw, ours[new], page.version)) for new, old in pairs]
    claimed = {draft.slug: [plain(claim.quote) for claim in draft.page.citations if claim.quote] for draft in linked}
    judged = digest.contradictions
    if not judged and any(claimed.values()):
        judged = reader.ask(lambda model: model.disputes([claim.quote for claim in digest.claims], claimed)) or ()
    for dispute in judged:
        old = _judged_side(dispute, theirs.get(dispute.page, ()))
        quote = raw.evidence.locate(dispute.quote)
        if old and quote and not old.raw.evidence.holds(quote):
            found.append((old, Side(page, raw, quote, page.version)))
        else:
            change.vault.reporter.warn(f"dropped a contradiction with '{dispute.page}': its quotes do not bear it out")
    return found


def write_dispute(old: Side, new: Side, language: Language) -> bool:
    """Adds the contradiction to both pages. False when they have it already."""
    written = False
    for page in {side.page.name: side.page for side in (new, old)}.values():
        stated = squeeze("\n".join(page.lines("contradictions")))
        if "contradictions" not in SECTIONS.get(page.type, ()) or all(squeeze(s.quote) in stated for s in (old, new)):
            continue
        lines = []
        for side in (old, new):
            label = language.say("this-page") if side.page is page else f"[[{side.page.slug}]]"
            claim = cited("", side.quote, side.raw.name, language)
            lines.append(language.say("side", label, side.version, side.raw.tier, claim))
            page.link(side.page.slug, language.say("disagrees"))
        if old.raw.dates.modified and new.raw.dates.modified:
            lines += ["", language.say("date-hint", old.raw.dates.modified.day, new.raw.dates.modified.day)]
        page.add("contradictions", lines, apart=True)
        written = True
    return written


def _sentences(raw: Raw) -> list[str]:
    return [passage.text for passage in passages(raw.evidence.text) if passage.kind != "code"]


def _sides(change: Change, page: Draft, new: Raw) -> list[Side]:
    """Lists what a page stands for: a source page, all of its last snapshot; any other page, its claims."""
    found = page.page
    if page.type == "source":
        version = found.version(change.vault.settings.version_field)
        raw = change.raw(found.sources[-1]) if found.sources else None
        return [Side(page, raw, text, version) for text in _sentences(raw)] if raw and raw.name != new.name else []
    raws = {raw.name: raw for raw in map(change.raw, found.sources) if raw and raw.name != new.name}
    versions = {name: _version_of(change.vault, raw) for name, raw in raws.items()}
    claims = (claim for claim in found.citations if claim.quote and claim.section != "contradictions")
    return [Side(page, raws[each.raw], plain(each.quote), versions[each.raw]) for each in claims if each.raw in raws]


def _version_of(vault: Vault, raw: Raw) -> str:
    """A page on a topic has the version of its newest source, which says nothing of its older claims."""
    listed = Catalog(vault).source_of(raw.name)
    page = vault.page(listed.name) if listed and listed.current == raw.name else None
    if page:
        return page.version(vault.settings.version_field)
    return stated_version(f"{raw.title}\n{raw.body}", vault.settings.product)


def _judged_side(dispute: Dispute, sides: Iterable[Side]) -> Side | None:
    for side in {side.raw.name: side for side in sides}.values():
        quote = side.raw.evidence.locate(dispute.other_quote)
        if quote:
            return side._replace(quote=quote)
    return None
