"""Finds the passages of the wiki that bear on a question or a theme."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from gitkb.text.tokens import is_cjk, split_words, terms
from gitkb.wiki.catalog import Catalog
from gitkb.wiki.markup.claims import plain
from gitkb.wiki.markup.contradictions import conflicts
from gitkb.wiki.pages import Page
from gitkb.wiki.raws import Raw
from gitkb.wiki.reading.passages import passages
from gitkb.wiki.reading.quotes import squeeze
from gitkb.wiki.vault import Vault

# Words that say what kind of answer is wanted, and need not be in it.
_ASKING = "anything ever explain happen kind know long many mean need often tell thing way work 何 誰 方法 場合 意味 教"
_NEARBY = 0.7  # the worth of a word that is only in the title, the heading or the passage before
_UNKNOWN, _UNKNOWN_CJK = 3.0, 2.0
_MAX_TITLE = 600
_STEM = 6  # letters that decide, so that "acknowledges" meets "acknowledgement"


@dataclass(frozen=True)
class Found:
    text: str
    quote: str
    page: Page
    raw: Raw
    context: str = ""
    is_claim: bool = False  # the page states it; otherwise only its raw does
    is_outdated: bool = False  # the source no longer says it, or a newer version has superseded it
    is_disputed: bool = False
    header: str = ""  # of a row's table, or the term that it defines
    kind: str = "sentence"  # as a passage's

    @property
    def words(self) -> str:
        """A definition speaks of its term, whereas a table's header only stands near a row."""
        return f"{self.text} {self.quote} {'' if self.kind == 'row' else self.header}"

    coverage: float = 0  # the share of the request that it, with its surroundings, holds
    focus: float = 0  # the share of its own words that were asked for


class Retrieved(NamedTuple):
    passages: list[Found]  # those that hold any word of the request, best first
    missing: list[str]  # the request's words that none holds
    pages: list[Page]  # all that were read, with or without a cited passage


def find_passages(vault: Vault, request: str, pages: int) -> Retrieved:
    wanted = _stems(request) - _stems(_ASKING) or _stems(request)
    matches = Catalog(vault).search(request, pages * 2, typos=False)
    read = [page for match in matches if (page := vault.page(match.key)) and page.type != "synthesis"][:pages]
    every = [found for page in read for found in _passages_of(vault, page)]
    spoken = [_stems(found.words) for found in every]
    surroundings = {text: wanted & _stems(text) for text in {t for each in every for t in (each.context, each.header)}}
    nearby = [surroundings[found.context] | surroundings[found.header] for found in every]
    frequency = Counter(stem for stems in spoken for stem in stems & wanted)
    known = set(frequency).union(*nearby)
    weights = {stem: 2 - (frequency[stem] / len(every)) ** 0.5 if stem in known else _unknown(stem) for stem in wanted}

    def share(stems: set[str]) -> float:
        return sum(weights[stem] for stem in stems & wanted) / sum(weights.values())

    best: dict[str, Found] = {}
    for index, (found, own) in enumerate(zip(every, spoken, strict=True)):
        goes_on = index and not every[index - 1].is_claim and every[index - 1].context == found.context
        # The passage before lends its words only to one that brings a word of its own.
        before = spoken[index - 1] if goes_on and not found.header else set()
        around = nearby[index] | (before if own & wanted - before else set())
        if own & wanted or around & wanted:
            coverage = share(own) + _NEARBY * share(around - own)
            found = replace(found, coverage=coverage, focus=len(own & wanted) / (len(own) or 1))
            twin = best.setdefault(key := squeeze(found.quote or found.text), found)
            best[key] = replace(twin, coverage=max(twin.coverage, coverage), header=twin.header or found.header)
    missing = [word for word in split_words(request) if (stems := _stems(word) & wanted) and not stems & known]
    return Retrieved(sorted(best.values(), key=_rank), list(dict.fromkeys(missing)), read)


def _rank(found: Found) -> tuple[bool, float]:
    """A line of code that repeats the question's words is seldom its answer."""
    merit = -0.15 if found.kind == "code" else 0.15 * found.focus + 0.02 * found.is_claim
    return found.is_outdated, -(found.coverage + merit)


def _passages_of(vault: Vault, page: Page) -> Iterator[Found]:
    raw_named = cache(vault.raw)
    current = raw_named(page.sources[-1]) if page.type == "source" and page.sources else None
    disputed, superseded = _contested(page)
    title = page.title[:_MAX_TITLE]
    for claim in page.citations:
        raw, quote = raw_named(claim.raw), plain(claim.quote)
        if raw and claim.section != "contradictions" and (claim.text or quote) and raw.evidence.holds(quote):
            is_outdated = squeeze(quote) in superseded or (current is not None and not current.evidence.holds(quote))
            text = plain(claim.text) or quote
            yield Found(text, quote, page, raw, title, True, is_outdated, squeeze(quote) in disputed)
    if current is None:
        return
    for passage in passages(current.evidence.text):
        text = passage.text if passage.kind == "code" else plain(passage.text)
        standing = (squeeze(text) in superseded, squeeze(text) in disputed)
        context = f"{title} {passage.context}"
        yield Found(text, text, page, current, context, False, *standing, plain(passage.header), passage.kind)


def _contested(page: Page) -> tuple[set[str], set[str]]:
    """The squeezed quotes that are in dispute, and those that a newer version has superseded."""
    quotes = {claim.line: squeeze(claim.quote) for claim in page.citations if claim.quote}
    found = conflicts(page.body)[0]
    disputed = {side.line for each in found if not each.superseded for side in (each.one, each.other)}
    superseded = {each.superseded.line for each in found if each.superseded}
    return {quotes[line] for line in disputed & set(quotes)}, {quotes[line] for line in superseded & set(quotes)}


def _stems(text: str) -> set[str]:
    return {term[:_STEM] if term.isalpha() else term for term in terms(text)}


def _unknown(stem: str) -> float:
    # Pairs of characters also arise by chance, where two words meet.
    return _UNKNOWN_CJK if is_cjk(stem) else _UNKNOWN
