"""A page while it is being written or added to."""

from collections.abc import Collection, Sequence
from datetime import date
from typing import Any

from gitkb.store import frontmatter
from gitkb.store.templates import render_template
from gitkb.text.markdown import inline
from gitkb.wiki.markup import sections
from gitkb.wiki.markup.claims import as_text, citations, cited
from gitkb.wiki.markup.editing import below
from gitkb.wiki.markup.labels import without_labels
from gitkb.wiki.markup.language import SECTIONS
from gitkb.wiki.reading.digest import Claim
from gitkb.wiki.reading.quotes import squeeze
from gitkb.wiki.reading.versions import UNKNOWN, is_newer
from gitkb.wiki.storage.pages import Page, page_name
from gitkb.wiki.storage.raws import Raw
from gitkb.wiki.storage.vault import Vault

PAGE_TEMPLATE = "wiki/page.md"
_DEFAULT_CONFIDENCE = 0.7


class Draft:
    """`page` is how it was found, and `fields` and `body` are what it becomes."""

    def __init__(self, vault: Vault, page: Page, *, is_new: bool = False) -> None:
        self.page = page
        self.name, self.slug, self.type, self.title = page.name, page.slug, page.type, page.title
        self.body = page.body
        self.fields: dict[str, Any] = {}
        self.is_new = is_new
        self.is_compiled = True  # whether a change of the body moves `updated`
        self._vault = vault
        self._language = vault.language

    @classmethod
    def create(cls, vault: Vault, kind: str, slug: str, title: str, heading: str = "") -> "Draft":
        document = frontmatter.Document({"type": kind, "title": title}, skeleton(vault, kind, heading or title))
        draft = cls(vault, Page(page_name(kind, slug), document), is_new=True)
        draft.fields = {
            "type": kind,
            "title": title,
            "tier": "A",
            vault.settings.version_field: UNKNOWN,
            "updated": date.today(),
            "stale": False,
            "confidence": _DEFAULT_CONFIDENCE,
            "sources": [],
            "links": [],
        }
        if "contradictions" in SECTIONS[kind]:
            draft.add("contradictions", [vault.language.say("no-contradictions")])
        return draft

    @property
    def sources(self) -> list[str]:
        return list(self.fields.get("sources", self.page.sources))

    @property
    def tier(self) -> str:
        return str(self.fields.get("tier", self.page.tier))

    @property
    def version(self) -> str:
        field = self._vault.settings.version_field
        return str(self.fields.get(field, self.page.version(field)))

    def set_version(self, version: str) -> None:
        if version not in (UNKNOWN, self.version):
            self.fields[self._vault.settings.version_field] = version

    def retitle(self, title: str) -> None:
        for old in (self.title, inline(self.title)):
            self.body = f"\n{self.body}".replace(f"\n# {old}\n", f"\n# {inline(title)}\n", 1)[1:]
        self.fields["title"] = self.title = title

    def draw_on(self, raw: Raw, version: str) -> None:
        """Lists the raw among the sources. A page on a topic is only as trusted as the least trusted of them."""
        if raw.name not in self.sources:
            self.fields["sources"] = [*self.sources, raw.name]
        if self.type != "source" and raw.tier == "B" and self.tier == "A":
            self.fields["tier"] = "B"
        if self.type == "source" or is_newer(version, self.version):
            self.set_version(version)

    def link(self, slug: str, relation: str = "", section: str = "") -> None:
        links = self.fields.get("links", self.page.texts("links"))
        if slug != self.slug and slug not in links and slug not in self.page.links:
            self.fields["links"] = [*links, slug]
            related = section or next((key for key in SECTIONS.get(self.type, ()) if "related" in key), "related")
            self.add(related, [f"- [[{slug}]] — {relation}" if relation else f"- [[{slug}]]"])

    def link_all(self, slugs: Sequence[str]) -> None:
        for slug in slugs:
            self.link(slug)

    def states(self, words: str) -> bool:
        stated = self.body.replace("\n".join(self.lines("contradictions")), "")
        return squeeze(without_labels(words)) in squeeze(without_labels(stated))

    def claim(self, section: str, claim: Claim, lead: str = "- ") -> None:
        """Adds the claim, unless the page holds all of it."""
        if not all(map(self.states, (f"“{claim.quote}”", claim.text, claim.code))):
            self.state(section, claim, lead)

    def state(self, section: str, claim: Claim, lead: str = "- ") -> None:
        line = lead + cited(claim.text, claim.quote, claim.raw, self._language, claim.links)
        self.add(section, [line, *below(claim.code)])
        self.link_all(claim.links)

    def summarise(self, section: str, text: str, raw: str, links: Sequence[str], replacing: Collection[str]) -> None:
        """Opens an empty section with a summary, or replaces one that is marked or cites a raw of `replacing`."""
        old = self.lines(section)
        earlier = citations(old[0]) if old and not old[0].startswith("- ") else []
        is_summary = len(earlier) == 1 and not earlier[0].quote
        if not old or (is_summary and (earlier[0].is_marked or earlier[0].raw in replacing)):
            self.put(section, [as_text(text, links) + self._language.say("citation", raw), *old[1:]])

    def lines(self, section: str) -> list[str]:
        return sections.content(self.body, section)

    def add(self, section: str, lines: Sequence[str], *, apart: bool = False) -> None:
        self.put(section, sections.appended(self.lines(section), lines, apart=apart))

    def put(self, section: str, lines: Sequence[str]) -> None:
        order = SECTIONS.get(self.type, ())
        self.body = sections.replaced(self.body, section, self._language.heading(section), lines, order)

    def contents(self, original: bytes | None) -> bytes:
        if self.is_new or original is None:
            return frontmatter.render(self.fields, sections.without_empty_sections(self.body)).encode()
        is_edited = self.body != self.page.body
        compiled = {"updated": date.today()} if is_edited and self.is_compiled else {}
        changes = {**compiled, **self.fields}
        return frontmatter.edit(original, changes, self.body) if changes or is_edited else original


def skeleton(vault: Vault, kind: str, title: str) -> str:
    headings = [vault.language.heading(section) for section in SECTIONS[kind]]
    return render_template(vault.project, PAGE_TEMPLATE, {"type": kind, "title": title, "headings": headings})
