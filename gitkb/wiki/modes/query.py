"""Answers a question from the wiki alone, and says so when it cannot. It writes nothing."""

from dataclasses import dataclass, field

from gitkb.errors import GitkbError
from gitkb.wiki.reader import Reader
from gitkb.wiki.retrieval import Found, find_passages
from gitkb.wiki.vault import Vault

MAX_QUESTION = 2000
_PAGES = 8
_COVERED = 0.62  # of the question's weight, by one passage and its surroundings
_NEAR_THE_BEST = 0.75


@dataclass(frozen=True)
class Passage:
    text: str
    page: str
    raw: str
    quote: str
    fresh: str
    outdated: bool = False
    disputed: bool = False
    header: str = ""  # of the table in which it is a row, or the term that it defines


@dataclass(frozen=True)
class Answer:
    covered: bool
    passages: list[Passage]
    missing: list[str] = field(default_factory=list)  # words of the question that the pages read do not hold
    nearest: list[str] = field(default_factory=list)  # pages worth a look when it is not covered


def query(vault: Vault, question: str, *, limit: int = 5, model: str | None = None) -> Answer:
    check_request(question, "question")
    reader = Reader(vault, model)
    found, missing, pages = find_passages(vault, question, _PAGES)
    found = [each for each in found if each.focus]
    shortlist = found[:20]
    if shortlist and (judged := reader.ask(lambda model: model.answer(question, [each.quote for each in shortlist]))):
        claims = reader.checked(judged, {each.raw.name: each.raw for each in shortlist}).claims
        by_raw = {each.raw.name: each for each in reversed(shortlist)}
        by_quote = {each.quote: each for each in shortlist}
        worded = [
            _passage(vault, by_quote.get(claim.quote, by_raw[claim.raw]), claim.text or claim.quote, claim.quote)
            for claim in claims[:limit]
        ]
        if worded:
            return Answer(True, worded, missing)
    best = max((each.coverage for each in found), default=0)
    if best < _COVERED:
        return Answer(False, [], missing, [vault.shown(page.name) for page in pages[:3]])
    chosen = [each for each in found if each.coverage >= max(best * _NEAR_THE_BEST, _COVERED * 0.9)][:limit]
    return Answer(True, [_passage(vault, each, each.text, each.quote) for each in chosen], missing)


def check_request(text: str, noun: str) -> None:
    if not text.strip() or len(text) > MAX_QUESTION:
        raise GitkbError(f"the {noun} must have from 1 to {MAX_QUESTION:,} characters")


def _passage(vault: Vault, found: Found, text: str, quote: str) -> Passage:
    fresh = str(found.raw.dates.freshness or "unknown")
    page, raw = vault.shown(found.page.name), vault.shown(found.raw.name)
    return Passage(text, page, raw, quote, fresh, found.is_outdated, found.is_disputed, found.header)
