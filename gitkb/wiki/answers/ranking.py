"""Orders candidates for a question, and says which of them answer it. All of the wiki's ranking is here."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from gitkb.text.tokens import is_cjk
from gitkb.wiki.answers.candidates import Candidate
from gitkb.wiki.answers.questions import Question, stems
from gitkb.wiki.reading.passages import without_addresses

# What a word of the question is worth by where it stands, if 1 is in the candidate or its heading.
_IN_TITLE, _IN_ANNOUNCED, _AS_SYNONYM, _NEARBY = 0.9, 0.8, 0.8, 0.6
# What a word weighs beside its rarity.
_EVERYDAY, _UNKNOWN, _UNKNOWN_CJK = 0.3, 2.0, 0.8
_ANSWERS = 0.6  # The coverage that an answer needs.
# With a model: how close in meaning a passage must be to count, and to answer, and what a closeness of 1 scores.
_RELATED, _ANSWERS_BY_MEANING, _MEANING_WEIGHT = 0.3, 0.55, 1.0
_DWELLS = 0.2  # The share of a page's candidates that hold a word of its subject.
_USUAL_LENGTH, _OPENING, _SHORT_QUESTION, _NEAR = 30, 8, 4, 6  # Stems.
_QUANTITY = re.compile(
    r"(?i)(?<![a-z_\d.])(?<!version )\d"
    r"|\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]{3,5}teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|(?:dozen|hundred|thousand|[mb]illion)s?"
    r"|none|single|once|half|twice|both|few|several|unlimited|unbounded|no limit|any number|as (?:many|much)"
    r"|an? (?:second|minute|hour|day|week|fortnight|month|year|\w*byte|third|quarter))\b"
)


@dataclass(frozen=True)
class Ranked:
    candidate: Candidate
    score: float
    coverage: float  # The share of the question's weight that it holds, with its surroundings.
    answers: bool


class Ranking(NamedTuple):
    best: list[Ranked]  # Those that hold a word of the question, or are close to it. What is out of date comes last.
    missing: list[str]  # The question's words that no candidate holds.


class _Holding(NamedTuple):
    """Which of the question's stems a candidate holds, and where."""

    own: list[str]  # All of its stems, in order, with the question's in place of their synonyms.
    worth: dict[str, float]
    is_about_it: bool  # Whether it holds any in more than its surroundings.


def rank(question: Question, candidates: Sequence[Candidate], closeness: Mapping[int, float]) -> Ranking:
    """`closeness` is in meaning, by position in `candidates`, and is empty without a model."""
    holdings = _holdings(question, candidates)
    weights = _weights(question, holdings)
    on_page: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for candidate, holding in zip(candidates, holdings, strict=True):
        on_page[candidate.page.name].update(holding.worth.keys())
    page_sizes = Counter(candidate.page.name for candidate in candidates)
    needed = {name: _needed_words(question, on_page[name], size) for name, size in page_sizes.items()}
    ranked = []
    for position, (candidate, holding) in enumerate(zip(candidates, holdings, strict=True)):
        close = max(closeness.get(position, 0), 0)
        if not holding.is_about_it and close < _RELATED:
            continue
        coverage = sum(weights[stem] * worth for stem, worth in holding.worth.items())
        answers = coverage >= _ANSWERS and _has_rarest_word(question, holding, weights)
        answers = answers and needed[candidate.page.name] <= _spoken_of(question, candidate)
        if answers and question.needs_a_quantity:
            answers = bool(_QUANTITY.search(f"{candidate.words} {candidate.announced}"))
        if close >= _ANSWERS_BY_MEANING:
            answers = True
            coverage = max(coverage, close)
        answers = answers and question.names <= on_page[candidate.page.name].keys()
        score = coverage + _focus(question, candidate, holding, weights) + _form(question, candidate)
        ranked.append(Ranked(candidate, score + _MEANING_WEIGHT * close, coverage, answers))
    ranked.sort(key=lambda each: (each.candidate.is_outdated, -each.score))
    known = question.everyday.union(*on_page.values())
    missing = [word for stem, word in question.words.items() if stem not in known]
    return Ranking(ranked, list(dict.fromkeys(missing)))


def _holdings(question: Question, candidates: Sequence[Candidate]) -> list[_Holding]:
    wanted = set(question.words)

    @cache
    def asked_in(text: str) -> set[str]:
        return wanted.intersection(_stems(text))

    holdings = []
    before: set[str] = set()
    for index, candidate in enumerate(candidates):
        is_row = candidate.kind == "row"
        # A definition speaks of its term, whereas a table's header only stands near a row.
        own = _stems(candidate.words if is_row else f"{candidate.words} {candidate.header}")
        *outer, heading = ("", *candidate.headings)
        nearby = set().union(*map(asked_in, outer))
        if candidate.goes_on_from(candidates[index - 1]):
            nearby |= before
        before = wanted.intersection(own)
        own = [question.synonyms.get(stem, stem) for stem in own]
        held = dict.fromkeys(asked_in(candidate.announced), _IN_ANNOUNCED)
        held |= dict.fromkeys(wanted.intersection(own), _AS_SYNONYM)
        held |= dict.fromkeys(before | asked_in(heading) | asked_in(candidate.header), 1.0)
        worth = dict.fromkeys(nearby, _NEARBY) | held
        for stem in asked_in(candidate.page.title):
            worth[stem] = max(worth.get(stem, 0), _IN_TITLE)
        holdings.append(_Holding(own, worth, bool(held)))
    return holdings


def _weights(question: Question, holdings: Sequence[_Holding]) -> dict[str, float]:
    """Shares out a weight of 1 among the question's stems, most of it to the rare ones."""
    holders = Counter(stem for holding in holdings for stem in holding.worth)
    weights = {}
    for stem in question.words:
        weights[stem] = math.log(1 + (len(holdings) + 1) / (holders[stem] + 1))
        if stem in question.everyday:
            weights[stem] = _EVERYDAY * min(weights[stem], math.log(30))
        elif not holders[stem]:
            # Pairs of characters also arise by chance, where two words meet.
            weights[stem] *= _UNKNOWN_CJK if is_cjk(stem) else _UNKNOWN
    total = sum(weights.values())
    return {stem: weight / total for stem, weight in weights.items()}


def _has_rarest_word(question: Question, holding: _Holding, weights: dict[str, float]) -> bool:
    """A short question turns on its rarest word. A long one says enough without it."""
    rarest = max(weights, key=weights.__getitem__)
    return rarest in holding.worth or weights[rarest] < 0.25 or is_cjk(rarest)


def _needed_words(question: Question, holders: Counter[str], page_size: int) -> set[str]:
    """Gives the words of a short question that an answer from this page must hold: its own subject goes unsaid."""
    telling = {stem for stem in question.words if stem not in question.everyday and not is_cjk(stem)}
    if len(telling) > _SHORT_QUESTION:
        return set()
    return {stem for stem in telling if holders[stem] < _DWELLS * page_size}


def _spoken_of(question: Question, candidate: Candidate) -> set[str]:
    """Gives the question's stems that it holds in more than passing: above it, at its start, or near each other."""
    spoken = set(_stems(" ".join([candidate.page.title, *candidate.headings, candidate.header])))
    text = [question.synonyms.get(stem, stem) for stem in _stems(f"{candidate.words} {candidate.announced}")]
    spoken.update(text if len(question.words) == 1 else text[:_NEAR])
    places = [place for place, stem in enumerate(text) if stem in question.words]
    for one, other in pairwise(places):
        if other - one <= _NEAR and text[one] != text[other]:
            spoken.update((text[one], text[other]))
    return spoken.intersection(question.words)


def _focus(question: Question, candidate: Candidate, holding: _Holding, weights: dict[str, float]) -> float:
    """Scores how much the candidate is about the question, rather than mentioning its words in passing."""
    counts = Counter(holding.own)
    damping = 0.5 + len(holding.own) / _USUAL_LENGTH
    density = sum(weight * counts[stem] / (counts[stem] + damping) for stem, weight in weights.items())
    opening = set(holding.own[:_OPENING]).intersection(weights)
    pairs = set(pairwise(question.words))
    is_definition = candidate.header and candidate.kind != "row"
    # A signature's parameters are not what it is named.
    title = _stems(candidate.header.partition("(")[0] if is_definition else "".join(candidate.headings[-1:]))
    phrases = sum(len(pairs.intersection(pairwise(each))) for each in (holding.own, title)) / (len(pairs) or 1)
    # A heading or a term that asks the same question lifts the paragraphs that come first under it.
    asked = weights.keys() & title
    named = sum(weights[stem] for stem in asked) * len(asked) / (len(set(title)) or 1)
    lift = (0.05 + (0.25 if is_definition else 0.5) * named) / (1 + candidate.place / 2)
    return 0.2 * density + 0.15 * phrases + 0.2 * len(opening) / len(weights) + lift


def _form(question: Question, candidate: Candidate) -> float:
    """Scores whether the candidate is the kind of answer that was asked for."""
    score = 0.05 if candidate.kind == "claim" else 0.0
    if candidate.kind == "code":
        score -= 0.1  # Code that repeats the question's words is seldom its answer.
    if question.wants_a_number and re.search(r"\d", f"{candidate.text} {candidate.announced}"):
        score += 0.1
    if question.wants_code and (candidate.announced.startswith("```") or "`" in candidate.text or candidate.header):
        score += 0.25 if candidate.announced else 0.05
    return score


def _stems(markdown: str) -> list[str]:
    return stems(without_addresses(markdown))
