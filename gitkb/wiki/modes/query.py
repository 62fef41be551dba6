"""Answers a question from the wiki alone, and says so when it cannot. It writes nothing."""

from dataclasses import dataclass, field

from gitkb.errors import GitkbError
from gitkb.wiki.answers.candidates import Candidate
from gitkb.wiki.answers.retrieval import find_passages, origin_of, quote_of
from gitkb.wiki.reader import Reader
from gitkb.wiki.storage.vault import Vault

MAX_QUESTION = 2000
_PAGES = 10
_SHOWN_TO_A_MODEL = 20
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
    pdf_page: int | None = None


@dataclass(frozen=True)
class Answer:
    covered: bool
    passages: list[Passage]
    missing: list[str] = field(default_factory=list)  # words of the question that the pages read do not hold
    nearest: list[str] = field(default_factory=list)  # pages worth a look when it is not covered


def query(vault: Vault, question: str, *, limit: int = 5, model: str | None = None) -> Answer:
    check_request(question, "question")
    reader = Reader(vault, model)
    found = find_passages(vault, question, _PAGES)
    worded = _worded(vault, reader, question, [each.candidate for each in found.best[:_SHOWN_TO_A_MODEL]])
    if worded:
        return Answer(True, worded[:limit], found.missing)
    answers = [each for each in found.best if each.answers]
    if not answers:
        return Answer(False, [], found.missing, [vault.shown(page.name) for page in found.pages[:3]])
    floor = answers[0].coverage * _NEAR_THE_BEST
    chosen = [each.candidate for each in answers if each.coverage >= floor][:limit]
    passages = [_passage(vault, each, each.whole_text, quote_of(each, found.question)) for each in chosen]
    return Answer(True, passages, found.missing)


def check_request(text: str, noun: str) -> None:
    if not text.strip() or len(text) > MAX_QUESTION:
        raise GitkbError(f"the {noun} must have from 1 to {MAX_QUESTION:,} characters")


def _worded(vault: Vault, reader: Reader, question: str, shortlist: list[Candidate]) -> list[Passage]:
    """Has the model, if there is one, answer from the shortlist."""
    evidence = [each.quote or each.whole_text for each in shortlist]
    judged = reader.ask(lambda model: model.answer(question, evidence)) if shortlist else None
    if judged is None:
        return []
    claims = reader.checked(judged, {each.raw.name: each.raw for each in shortlist}).claims
    passages = []
    for claim in claims:
        passages.append(_passage(vault, origin_of(claim, shortlist), claim.text or claim.quote, claim.quote))
    return sorted(passages, key=lambda passage: passage.outdated)


def _passage(vault: Vault, found: Candidate, text: str, quote: str) -> Passage:
    fresh = str(found.raw.dates.freshness or "unknown")
    page, raw = vault.shown(found.page.name), vault.shown(found.raw.name)
    pdf_page = found.raw.page_of(quote) or None
    return Passage(text, page, raw, quote, fresh, found.is_outdated, found.is_disputed, found.header, pdf_page)
