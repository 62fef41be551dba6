"""Turns a snapshot into a raw and into pages. Ingest, refresh and discovery all come through here."""

import re
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import islice
from urllib.parse import urlsplit

from gitkb.store import frontmatter
from gitkb.store.files import numbered
from gitkb.text.plain import one_line
from gitkb.text.secrets import find_secret
from gitkb.text.tokens import slug
from gitkb.wiki.approvals import Approvals
from gitkb.wiki.markup.claims import as_text, citations, link_slug, plain
from gitkb.wiki.reader import Reader
from gitkb.wiki.reading.digest import Digest, Topic
from gitkb.wiki.reading.passages import passages
from gitkb.wiki.reading.quotes import squeeze
from gitkb.wiki.reading.versions import UNKNOWN, is_newer, parse_version, stated_version
from gitkb.wiki.sources.snapshots import Snapshot
from gitkb.wiki.storage.catalog import Catalog
from gitkb.wiki.storage.pages import page_name
from gitkb.wiki.storage.raws import FILE_FIELD, HASH_FIELD, PAGES_FIELD, Raw, body_hash, date_fields
from gitkb.wiki.web.urls import host_of
from gitkb.wiki.writing.change import Change
from gitkb.wiki.writing.corrections import correct
from gitkb.wiki.writing.disputes import Side, find_disputes, write_dispute
from gitkb.wiki.writing.drafts import Draft
from gitkb.wiki.writing.linking import with_links
from gitkb.wiki.writing.retiring import Retired, retire
from gitkb.wiki.writing.source_pages import note_snapshot, renew_opening, write_points, write_reading
from gitkb.wiki.writing.topics import feature_of, open_topic, practice_of, short_hash, write_topic


@dataclass(frozen=True)
class Compiled:
    page: Draft
    digest: Digest
    contradictions: int
    retired: Retired = field(default_factory=Retired)


def source_slug(change: Change, title: str, url: str, text: str) -> str:
    """It ends in a hash, so that two branches never give two sources one name."""
    choices = (slug(title), slug(re.sub(r"\.[a-z]+$", "", urlsplit(url).path)), slug(host_of(url)))
    words = next((choice for choice in choices if re.search("[a-z]{2}", choice)), "source")
    return f"{words}-{short_hash(change.vault.settings.normalise(url) if url else body_hash(text))}"


def store(change: Change, snapshot: Snapshot, stem: str, folder: str = "") -> Raw:
    """Saves a new raw under the first free name."""
    folder = folder or f"raw/{snapshot.folder}"
    names = (f"{each}.md" for each in numbered(f"{folder}/{date.today()}-{stem}"))
    name = next(name for name in names if change.vault.data(name) is None)
    meta = {
        "title": snapshot.title,
        "source_url": snapshot.url or None,
        FILE_FIELD: snapshot.file or None,
        PAGES_FIELD: snapshot.pdf_pages or None,
        "fetched_at": date.today(),
        "fetched_via": snapshot.via,
        "tier": snapshot.tier,
        "note": "verbatim",
        **date_fields(snapshot.dates),
        HASH_FIELD: body_hash(snapshot.text),
    }
    text = frontmatter.render(meta, f"{snapshot.text}\n")
    change.write(name, text.encode())
    change.spare_checks(text.encode())
    if snapshot.dates.freshness is None:
        change.log(f"date extraction: unknown ({name}, {snapshot.via.split()[0]})")
    secret = find_secret(text)
    if secret:
        change.vault.reporter.warn(f"{change.vault.shown(name)}:{secret.line}: may hold a secret ({secret.kind})")
    return Raw.parse(name, text)


def open_source(change: Change, stem: str, title: str, tier: str) -> Draft:
    page = change.open(page_name("source", stem))
    if page is None:
        page = change.add(Draft.create(change.vault, "source", stem, title))
        page.fields["tier"] = tier
    return page


class Compiler:
    def __init__(self, change: Change, reader: Reader, approvals: Approvals | None = None) -> None:
        self._change, self._reader, self._approvals = change, reader, approvals or Approvals()
        self._vault, self._language = change.vault, change.vault.language
        self._catalog = Catalog(change.vault)
        self._disputed: set[tuple[str, str]] = set()  # one pair of quotes may go to several pages

    def compile(
        self,
        page: Draft,
        raw: Raw,
        given: Digest | None = None,
        *,
        practice: bool = False,
        feature: str = "",
        version: str = "",
    ) -> Compiled:
        """Adds what the raw says to its source page, and to the pages on its topics."""
        # A newer snapshot keeps its page's links: a source that came since has linked to this one by itself.
        related = [] if page.sources else self._related(page, raw)
        neighbours = [*self._linked(page), *(draft for draft, _ in related)]
        titles = [draft.title for draft in neighbours if draft.type != "source"]
        judged = self._reader.judge(raw, given, titles)
        digest = with_links(self._change, judged or Digest())
        version = version or self._version_of(page, raw, digest)
        digest = self._write_source(page, raw, digest, version, is_judged=judged is not None)
        topics = [*digest.pages, *([practice_of(raw, digest.claims, digest.summary)] if practice else [])]
        if feature:
            is_new = self._catalog.by_slug(feature) is None
            topics.append(feature_of(raw, feature, digest.claims, digest.summary, is_new=is_new))
        for topic in topics:
            self._write_topic(page, raw, topic, version)
        for draft, words in related:
            page.link(draft.slug, self._language.say("shares", as_text(", ".join(words[:3]))))
        disputed = [dispute.page for dispute in digest.contradictions if self._catalog.by_slug(dispute.page)]
        page.link_all([*digest.links, *disputed])
        disputes = find_disputes(self._change, page, raw, digest, [page, *self._linked(page)], self._reader)
        for old, new in disputes:
            self._dispute(old, new)
        return Compiled(page, digest, len(self._disputed), retire(self._change, page))

    def _write_source(self, page: Draft, raw: Raw, digest: Digest, version: str, *, is_judged: bool) -> Digest:
        """Gives the digest back, with key passages for its claims if it had none."""
        is_new = raw.name not in page.sources
        previous = self._change.raw(page.sources[-1]) if is_new and page.sources else None
        if previous:
            self._follow(page, previous, raw, version, digest)
        missed = correct(self._change, page, raw, digest, version)
        if is_judged:
            write_reading(page, raw, digest)
        claims = digest.claims
        if not claims:
            known = {passage.text for passage in passages(previous.evidence.text)} if previous else set()
            claims = self._reader.key_claims(raw, known)
            # A sentence that is only laid out in another way is no news.
            claims = tuple(claim for claim in claims if not (previous and previous.evidence.still_says(claim.quote)))
        if is_new:
            write_points(page, claims)
            note_snapshot(page, raw, self._language)
        page.draw_on(raw, version)
        return replace(digest, claims=claims, dropped=(*digest.dropped, *missed))

    def _follow(self, page: Draft, previous: Raw, raw: Raw, version: str, digest: Digest) -> None:
        """Brings what the page took from its last snapshot up to date. A title that was set by hand stays."""
        if page.title == one_line(previous.title) != one_line(raw.title):
            page.retitle(one_line(raw.title))
        if previous.has_text(raw.body):
            return
        if version == UNKNOWN and page.version != UNKNOWN:
            page.fields[self._vault.settings.version_field] = UNKNOWN  # The old one was that of the old text.
        opening = () if digest.summary else self._reader.key_claims(raw)
        if opening:
            renew_opening(page, opening[0])

    def _related(self, page: Draft, raw: Raw) -> list[tuple[Draft, list[str]]]:
        room = self._vault.settings.links_per_source
        found = ((name, words) for name, words in self._catalog.related(raw.title, raw.body, room) if name != page.name)
        opened = ((self._change.open(name), words) for name, words in islice(found, room))
        return [(draft, words) for draft, words in opened if draft]

    def _linked(self, page: Draft) -> list[Draft]:
        links = (link_slug(link) for link in page.fields.get("links", page.page.links))
        listed = filter(None, map(self._catalog.by_slug, links))
        names = [each.name for each in listed if each.type != "synthesis"]
        return list(filter(None, map(self._change.open, names)))

    def _version_of(self, page: Draft, raw: Raw, digest: Digest) -> str:
        if parse_version(digest.version):
            return digest.version
        if page.sources[-1:] == [raw.name] and page.version != UNKNOWN:
            return page.version
        settings = self._vault.settings
        is_changelog = settings.normalise(raw.url) in map(settings.normalise, settings.release_urls)
        return stated_version(f"{raw.title}\n{raw.body}", settings.product, is_changelog=is_changelog)

    def _write_topic(self, source: Draft, raw: Raw, topic: Topic, version: str) -> None:
        page, language = open_topic(self._change, topic), self._language
        source.link(page.slug, language.say("draws-on"))
        if topic.type == "feature" and version != UNKNOWN and is_newer(page.version, version) and topic.claims:
            self._dispute_older(page, Side(source, raw, topic.claims[0].quote, version))
            versions = f"This source is of version {version}, and [[{page.slug}]] of {page.version}."
            if not self._approvals.approve(f"{versions} Add it all the same?"):
                return
        write_topic(self._change, page, topic, raw, version, source.sources)
        page.link(source.slug, language.say("drawn-from"))

    def _dispute_older(self, feature: Draft, older: Side) -> None:
        for claim in reversed(citations(feature.body)):
            raw = self._change.raw(claim.raw)
            if raw and claim.quote and claim.section != "contradictions":
                self._dispute(Side(feature, raw, plain(claim.quote), feature.version), older)
                return

    def _dispute(self, old: Side, new: Side) -> None:
        if write_dispute(old, new, self._language):
            self._disputed.add((squeeze(old.quote), squeeze(new.quote)))
