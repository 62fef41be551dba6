"""Cuts Markdown into sentences that can be quoted, and picks the ones that say most."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from gitkb.text.secrets import find_secret
from gitkb.text.tokens import STOP_WORDS, is_hiragana, split_words, stem, terms

MAX_PASSAGES = 20_000
_COMFORTABLE, _LONGEST = 180, 600
_KEY_WORDS = 25
_FENCE = re.compile(r"\s{0,12}(`{3,}|~{3,})")
_HEADING = re.compile(r"#{1,6} +(.*)")
_ITEM = re.compile(r"(?:> ?){0,5}(?:[-*+]|\d{1,4}[.)]) +|(?:> ?){1,5}")
_SENTENCE_END = re.compile(r"""[.!?]["')”*]{0,3} (?=[^a-z])|[。！？][」』）]?""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|vs|cf|Mr|Mrs|Ms|Dr|St|No|Fig|Inc|Sen|Gov|Jr|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|[A-Z])|^\d+)\. $"
)
_STATES_A_RULE = re.compile(
    r"\d|\b(?:must|should|never|always|default|cannot|only|requires?|because|deprecated|recommend\w*)\b"
    r"|必要|必須|推奨|既定|デフォルト|禁止|できない|ため"
)
_LEANS_ON_CONTEXT = re.compile(
    r"(?:It|This|That|These|Those|They|He|She|But|And|So|Then|Here|Also)\b|これ|それ|この|その"
)
_FURNITURE = re.compile(
    r"(?i)\b(?:cookies? (?:policy|settings)|subscribe to our|sign up for|all rights reserved|click here)\b"
)


@dataclass(frozen=True)
class Passage:
    text: str
    context: str  # the heading above it
    kind: Literal["sentence", "row", "code"] = "sentence"
    header: str = ""  # of a row's table


def passages(markdown: str) -> list[Passage]:
    return list(islice(_passages(markdown), MAX_PASSAGES))


def key_passages(candidates: list[Passage], title: str, limit: int, known: Collection[str] = ()) -> list[Passage]:
    """The most telling passages in their order, leaving out the `known` ones."""
    usable = [passage for passage in dict.fromkeys(candidates) if passage.text not in known]
    pool = [passage for passage in usable if _can_stand_alone(passage)] or ([] if known else usable)
    words = {passage: set(terms(passage.text)) for passage in pool}
    frequency = Counter(term for found in words.values() for term in found)
    topic = set(terms(title))
    scores = {}
    for place, passage in enumerate(pool):
        weight = sum(math.log1p(frequency[term]) + (term in topic) for term in words[passage])
        score = weight / math.sqrt(len(words[passage]) + 4) * (1 + 1 / (1 + place / 2))
        score *= 1.3 if _STATES_A_RULE.search(passage.text) else 1
        score *= min(1, _COMFORTABLE / len(passage.text))
        scores[passage] = score * (0.5 if _LEANS_ON_CONTEXT.match(passage.text) else 1)
    chosen: set[Passage] = set()
    ranked = sorted(pool, key=lambda passage: -scores[passage])[: limit * 20]
    while ranked and len(chosen) < limit:
        best = ranked.pop(0)
        if not find_secret(best.text):
            chosen.add(best)
        # What repeats a chosen passage, or shares its section, adds less.
        for other in ranked:
            overlap = len(words[best] & words[other]) / (len(words[other]) or 1)
            scores[other] *= (1 - 0.6 * overlap) * (0.85 if other.context == best.context else 1)
        ranked.sort(key=lambda passage: -scores[passage])
    return [passage for passage in pool if passage in chosen]


def key_words(title: str, text: str) -> dict[str, str]:
    """The words that a text uses most, by their stems."""
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for word in split_words(f"{title} {title} {title} {text[:100_000]}"):
        if len(word.encode()) > 3 and not word.isdigit() and not is_hiragana(word) and word.lower() not in STOP_WORDS:
            counts[key := stem(word.lower())] += 1
            spellings.setdefault(key, word)
    return {key: spellings[key] for key, _ in counts.most_common(_KEY_WORDS)}


def first_heading(markdown: str) -> str:
    return next((text for kind, text in _blocks(markdown[:20_000]) if kind == "heading"), "")


def _can_stand_alone(passage: Passage) -> bool:
    text = passage.text
    is_long_enough = len(text) >= 30 if text.isascii() else len(text.encode()) >= 36
    is_whole = not text.endswith((":", "：", "?", "？")) and (len(text) > 80 or not text[-1].isalnum())
    return passage.kind == "sentence" and is_long_enough and is_whole and not _FURNITURE.search(text)


def _passages(markdown: str) -> Iterator[Passage]:
    heading = header = ""
    for kind, text in _blocks(markdown):
        if kind == "heading":
            heading = text
        elif kind == "code":
            yield Passage(text[:_LONGEST], heading, "code")
        elif kind == "row" and not header:
            header = text
        elif kind == "row" and text.strip("|-: "):
            yield Passage(text[:_LONGEST], heading, "row", header)
        elif kind == "prose":
            yield from (Passage(sentence, heading) for sentence in _sentences(text))
        header = header if kind == "row" else ""


def _blocks(markdown: str) -> Iterator[tuple[str, str]]:
    """Headings, table rows, lines of code, and paragraphs or list items with their lines joined."""
    paragraph: list[str] = []
    fence = ""
    for line in [*markdown.split("\n"), ""]:
        text = " ".join(line.split())
        opening = _FENCE.match(line)
        if fence:
            if opening and opening[1].startswith(fence) and text == opening[1]:
                fence = ""
            elif text:
                yield "code", text
            continue
        heading, item = _HEADING.match(text), _ITEM.match(text)
        is_rule = not text.strip("-=*_ ")
        if paragraph and (is_rule or opening or heading or item or text.startswith("|")):
            yield ("heading" if text.startswith("===") else "prose"), " ".join(paragraph)
            paragraph = []
        if opening:
            fence = opening[1]
        elif heading:
            yield "heading", heading[1].strip("#* ")
        elif text.startswith("|"):
            yield "row", text
        elif not is_rule:
            paragraph.append(text[item.end() :] if item else text)


def _sentences(paragraph: str) -> Iterator[str]:
    start = 0
    ends = (found.end() for found in _SENTENCE_END.finditer(paragraph))
    for end in [*ends, len(paragraph)]:
        sentence = paragraph[start:end]
        is_unfinished = _ABBREVIATION.search(sentence[-8:]) or sentence.count("`") % 2
        if is_unfinished and end < len(paragraph) and len(sentence) < _LONGEST:
            continue
        yield from _within_limit(sentence.strip())
        start = end


def _within_limit(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + _LONGEST
        if end < len(text) and (space := text.rfind(" ", start + 1, end)) > 0:
            end = space
        yield text[start:end].strip()
        start = end
