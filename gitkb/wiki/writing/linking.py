"""Finds the pages that a judge's `[[wikilinks]]` mean. Brackets around anything else stay text."""

import re
from dataclasses import replace

from gitkb.text.markdown import without_code_spans
from gitkb.text.plain import shorten
from gitkb.wiki.markup.claims import WIKILINK, link_slug
from gitkb.wiki.markup.labels import link
from gitkb.wiki.reading.digest import Claim, Digest, Topic
from gitkb.wiki.storage.catalog import Catalog
from gitkb.wiki.storage.pages import is_slug
from gitkb.wiki.writing.change import Change
from gitkb.wiki.writing.topics import topic_slug


def with_links(change: Change, digest: Digest) -> Digest:
    """Rewrites each link to name a slug, and lists that slug in the `links` of whatever holds the text."""
    linker = _Linker(change, digest)
    summary, mentioned = linker.text(digest.summary)
    return replace(
        digest,
        summary=summary,
        links=(*linker.slugs(digest.links), *mentioned),
        claims=tuple(map(linker.claim, digest.claims)),
        pages=tuple(map(linker.topic, digest.pages)),
        contradictions=tuple(replace(each, page=linker.slug(each.page)) for each in digest.contradictions),
    )


class _Linker:
    def __init__(self, change: Change, digest: Digest) -> None:
        self._catalog = Catalog(change.vault)
        self._warn = change.vault.reporter.warn
        self._unwritten: dict[str, str] = {}  # The slugs of the digest's own pages, by title and by slug.
        for topic in digest.pages:
            slug = topic_slug(change, topic.type, topic.slug or topic.title)
            self._unwritten |= {topic.title.lower(): slug, slug: slug}

    def topic(self, topic: Topic) -> Topic:
        summary, mentioned = self.text(topic.summary)
        claims = tuple(map(self.claim, topic.claims))
        return replace(topic, summary=summary, links=(*self.slugs(topic.links), *mentioned), claims=claims)

    def claim(self, claim: Claim) -> Claim:
        text, mentioned = self.text(claim.text)
        return replace(claim, text=text, links=tuple(mentioned))

    def slugs(self, names: tuple[str, ...]) -> list[str]:
        """Resolves a list of links, in which a slug may also name a page that is yet to be written."""
        slugs = []
        for name in names:
            slug = self.slug(name)
            if is_slug(slug):
                slugs.append(slug)
            else:
                self._warn(f"the link '{shorten(name, 120)}' names no page, and is left out")
        return slugs

    def slug(self, name: str) -> str:
        return self._find(name.strip("[] ")) or link_slug(name)

    def text(self, text: str) -> tuple[str, list[str]]:
        mentioned = []
        outside_code = WIKILINK.findall(without_code_spans(text))

        def resolved(found: re.Match[str]) -> str:
            if found[1] not in outside_code:
                return found[0]
            name, _, label = found[1].partition("|")
            slug = self._find(name.strip())
            if not slug:
                self._warn(f"{shorten(found[0], 120)} names no page, and is written as text")
                return found[0]
            mentioned.append(slug)
            return link(slug, label)

        return WIKILINK.sub(resolved, text), mentioned

    def _find(self, name: str) -> str:
        unwritten = self._unwritten.get(name.lower())
        if unwritten:
            return unwritten
        listed = self._catalog.by_slug(link_slug(name)) or self._catalog.by_title(name)
        return listed.slug if listed else ""
