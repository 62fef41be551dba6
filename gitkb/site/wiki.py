"""Makes articles of wiki pages. A raw is somebody else's text, so the site names it and does not publish it."""

from collections.abc import Iterator, Mapping
from functools import cache

from gitkb.errors import GitkbError
from gitkb.recall.model import WIKI, Found
from gitkb.site.model import Article, Cited
from gitkb.site.trimming import trimmed
from gitkb.store.frontmatter import Document
from gitkb.store.project import Project
from gitkb.text.plain import counted, one_line, printable, shorten
from gitkb.text.secrets import redact
from gitkb.wiki.markup.claims import main_claim
from gitkb.wiki.markup.contradictions import conflicts
from gitkb.wiki.storage.pages import Page
from gitkb.wiki.storage.vault import Vault
from gitkb.wiki.web.urls import without_password

_SUMMARY_LENGTH = 200


def wiki_articles(project: Project, found: Mapping[str, Found]) -> Iterator[Article]:
    """`found` is by address."""
    if not found:
        return
    vault = Vault.open(project)
    cited = cache(lambda name: _cited(vault, name))
    for address, each in found.items():
        entry = each.entry
        page = _read(vault, (entry.path or "").removeprefix(vault.shown("")))
        body = redact(printable(page.body))
        raws = dict.fromkeys([*(citation.raw for citation in page.citations), *page.sources])
        facts = {"Kind": page.type, "Tier": page.text("tier") and page.tier, "Confidence": page.text("confidence")}
        yield Article(
            address=address,
            id=entry.id,
            type=WIKI,
            category="",
            title=entry.title,
            summary=shorten(main_claim(body), _SUMMARY_LENGTH),
            markdown=trimmed(body),
            path=entry.path,
            day=str(page.updated or ""),
            doubts=dict(_doubts(vault, page)),
            facts={label: redact(one_line(value)) for label, value in facts.items() if value},
            cited=list(map(cited, raws)),
        )


def _read(vault: Vault, name: str) -> Page:
    try:
        page = vault.page(name)
        if page:
            return page
    except GitkbError as error:
        vault.reporter.warn(f"{error.message}; the site leaves its text out")
    return Page(name, Document(None, ""))


def _cited(vault: Vault, name: str) -> Cited:
    raw = vault.raw(name)
    if not raw:
        return Cited(name, redact(one_line(name)), "", "not in the vault")
    url = without_password(raw.url)
    if redact(url) != url:
        url = ""
    notes = [f"Tier {raw.tier}"]
    if raw.dates.published:
        notes.append(f"published {raw.dates.published.day}")
    if raw.fetched:
        notes.append(f"fetched {raw.fetched}")
    return Cited(name, redact(one_line(raw.title)), url, ", ".join(notes))


def _doubts(vault: Vault, page: Page) -> Iterator[tuple[str, str]]:
    contradictions, _ = conflicts(page.body)
    unresolved = sum(not contradiction.resolved for contradiction in contradictions)
    if unresolved:
        yield "disputed", f"it holds {counted(unresolved, 'unresolved contradiction')}"
    marked = sum(citation.is_marked for citation in page.citations)
    if marked:
        yield "outdated", f"a source has changed under {counted(marked, 'claim')}, marked below"
    if page.flag("stale"):
        yield "stale", "it is marked stale, and waits to be checked against its source"
    if page.confidence is not None and page.confidence < vault.settings.min_confidence:
        yield "unsure", f"its confidence is only {page.confidence:g}"
    if page.text("fetch_status") == "failed":
        yield "unreachable", "the last refresh of its source failed"
