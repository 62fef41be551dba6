"""Finds the passages of the wiki that bear on a question or a theme."""

from typing import NamedTuple

from gitkb.store.meaning.choice import meaning_if_usable
from gitkb.wiki.answers.candidates import Candidate, candidates_of
from gitkb.wiki.answers.meaning import close_pages, passage_closeness
from gitkb.wiki.answers.questions import Question, read_question, stems
from gitkb.wiki.answers.ranking import Ranked, rank
from gitkb.wiki.reading.digest import Claim
from gitkb.wiki.reading.passages import sentences
from gitkb.wiki.reading.quotes import squeeze
from gitkb.wiki.storage.catalog import Catalog
from gitkb.wiki.storage.pages import Page
from gitkb.wiki.storage.vault import Vault


class Retrieved(NamedTuple):
    question: Question
    best: list[Ranked]  # Those that bear on the request, best first.
    missing: list[str]  # The request's words that none holds.
    pages: list[Page]  # All that were read, with or without a passage.


def find_passages(vault: Vault, request: str, page_count: int) -> Retrieved:
    question = read_question(request)
    pages = find_pages(vault, " ".join(dict.fromkeys(question.words.values())), page_count)
    candidates = [candidate for page in pages for candidate in candidates_of(vault, page)]
    ranking = rank(question, candidates, closeness={})
    # Where words find an answer, a small model does not find a better one.
    if not any(each.answers for each in ranking.best) and meaning_if_usable(vault.project):
        more = close_pages(vault, request, besides=pages)
        pages += more
        candidates += [candidate for page in more for candidate in candidates_of(vault, page)]
        ranking = rank(question, candidates, passage_closeness(vault, request, ranking.best, candidates))
    distinct: dict[str, Ranked] = {}
    for each in ranking.best:
        distinct.setdefault(squeeze(each.candidate.header + each.candidate.whole_text), each)
    return Retrieved(question, list(distinct.values()), ranking.missing, pages)


def find_pages(vault: Vault, words: str, count: int) -> list[Page]:
    """Leaves out syntheses, which only repeat other pages."""
    pages = (vault.page(match.key) for match in Catalog(vault).search(words, count * 2, typos=False))
    return [page for page in pages if page and page.type != "synthesis"][:count]


def quote_of(candidate: Candidate, question: Question) -> str:
    """Gives a claim's quote, or the sentence of a paragraph that holds most of the question."""
    if candidate.kind == "claim":
        return candidate.quote
    choices = sentences(" ".join(candidate.text.split()))
    return max(choices, key=lambda sentence: len(question.words.keys() & stems(sentence)), default="")


def origin_of(claim: Claim, candidates: list[Candidate]) -> Candidate:
    """Finds the candidate that a judge's checked claim quotes, or else any from the same raw."""
    from_its_raw = [each for each in candidates if each.raw.name == claim.raw]
    quoted = (each for each in from_its_raw if squeeze(claim.quote) in squeeze(each.quote or each.whole_text))
    return next(quoted, from_its_raw[0])
