"""Lists what a page can offer as an answer: its claims and, for a source, each paragraph of its newest raw."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from gitkb.wiki.markup.claims import plain, readable
from gitkb.wiki.markup.contradictions import conflicts
from gitkb.wiki.reading.paragraphs import paragraphs
from gitkb.wiki.reading.quotes import squeeze
from gitkb.wiki.storage.catalog import Catalog
from gitkb.wiki.storage.pages import Page
from gitkb.wiki.storage.raws import Raw
from gitkb.wiki.storage.vault import Vault


@dataclass(frozen=True)
class Candidate:
    text: str
    page: Page
    raw: Raw
    kind: str  # "claim", or that of a paragraph.
    quote: str = ""  # Of a claim.
    headings: tuple[str, ...] = ()
    place: int = 0  # In its definition, or else its section.
    header: str = ""  # Of a row's table, or the term that it defines.
    announced: str = ""  # The code or the list that goes with it.
    is_outdated: bool = False  # The source has dropped it, or a newer version has superseded it.
    is_disputed: bool = False

    @property
    def words(self) -> str:
        return self.text if self.quote == self.text else f"{self.text} {self.quote}"

    @property
    def whole_text(self) -> str:
        return f"{self.text}\n\n{self.announced}" if self.announced else self.text

    def goes_on_from(self, other: "Candidate") -> bool:
        """Says whether this is the next paragraph of one section. Rows, items and definitions stand alone."""
        are_prose = self.kind == other.kind == "prose" and self.header == other.header
        return are_prose and self.page is other.page and self.place == other.place + 1


def candidates_of(vault: Vault, page: Page) -> Iterator[Candidate]:
    raw_named = cache(vault.raw)

    @cache
    def newest_of(name: str) -> Raw | None:
        source = Catalog(vault).source_of(name)
        return raw_named(source.current if source else name)

    current = raw_named(page.sources[-1]) if page.type == "source" and page.sources else None
    disputed, superseded = _contested(page)
    for claim in page.citations:
        raw, quote = raw_named(claim.raw), plain(claim.quote)
        text = readable(claim.text) or quote
        if not raw or not text or claim.section == "contradictions" or not raw.evidence.holds(quote):
            continue
        is_gone = raw.has_lost(claim, newest_of(claim.raw) or raw) if quote else claim.is_marked
        is_in_a_paragraph = current is not None and not claim.text and not is_gone
        if not is_in_a_paragraph:
            yield Candidate(
                text,
                page,
                raw,
                "claim",
                quote,
                announced=claim.code,
                is_outdated=is_gone or _holds_any(quote, superseded),
                is_disputed=_holds_any(quote, disputed),
            )
    if current is None:
        return
    for each in paragraphs(current.evidence.text):
        whole = f"{each.text} {each.announced}"
        if current.is_contents(each.text):
            continue
        yield Candidate(
            each.text if each.kind == "code" else plain(each.text),
            page,
            current,
            each.kind,
            headings=each.headings,
            place=each.place,
            header=plain(each.header),
            announced=each.announced,
            is_outdated=_holds_any(whole, superseded),
            is_disputed=_holds_any(whole, disputed),
        )


def _holds_any(text: str, quotes: set[str]) -> bool:
    return any(quote in squeeze(text) for quote in quotes)


def _contested(page: Page) -> tuple[set[str], set[str]]:
    """Gives the squeezed quotes that are in dispute, and those that a newer version has superseded."""
    quotes = {claim.line: squeeze(claim.quote) for claim in page.citations if claim.quote}
    found = conflicts(page.body)[0]
    disputed = {side.line for each in found if not each.superseded for side in (each.one, each.other)}
    superseded = {each.superseded.line for each in found if each.superseded}
    return {quotes[line] for line in disputed & set(quotes)}, {quotes[line] for line in superseded & set(quotes)}
