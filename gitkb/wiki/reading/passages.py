"""Cuts Markdown into sentences that can be quoted, and picks the ones that say most."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, islice
from typing import Literal

from gitkb.text.secrets import find_secret
from gitkb.text.tokens import STOP_WORDS, is_hiragana, split_words, stem, terms
from gitkb.wiki.reading.blocks import blocks

MAX_PASSAGES = 20_000
_COMFORTABLE, _LONGEST = 180, 600
_KEY_WORDS = 25
_SHORT_LIST = 6
_ADDRESS = re.compile(r"(?<=\])\([^()\s]{1,500}\)|</?(?:code|span|a)\b[^<>]{0,500}>")
_SENTENCE_END = re.compile(r"""[.!?]["')”*]{0,3} (?=[^a-z])|[。！？][」』）]?""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|vs|cf|Mr|Mrs|Ms|Dr|St|No|Fig|Inc|Sen|Gov|Jr|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|[A-Z])|^\d+)\. $"
)
_STATES_A_RULE = re.compile(
    r"\d|\b(?:must|should|never|always|default|cannot|only|requires?|because|deprecated|recommend\w*)\b"
    r"|必要|必須|推奨|既定|デフォルト|禁止|できない|ため"
)
_LEANS_ON_CONTEXT = re.compile(
    r"(?:It|This|That|These|Those|They|He|She|But|And|So|Then|Here|Also|Otherwise|However|Moreover|Instead"
    r"|In addition|For example|The following|The above|To do so|Conversely|Since then)\b|これ|それ|この|その"
)
_FURNITURE = re.compile(
    r"(?i)\b(?:cookies? (?:policy|settings)|subscribe to our|sign up for|all rights reserved|click here)\b"
    r"|copyright (?:©|\(?c\b)|^(?:see|refer to) .{0,80} for (?:more )?(?:information|details)\.$"
    r"|会員限定|続きをお読み|無断転載"
)


@dataclass(frozen=True)
class Passage:
    text: str
    context: str  # the heading above it
    kind: Literal["sentence", "item", "row", "code"] = "sentence"
    header: str = ""  # of a row's table, or the term that a sentence defines


@lru_cache(maxsize=64)  # one ingest asks several times, and a refresh meets the same linked pages again
def passages(markdown: str) -> Sequence[Passage]:
    return tuple(islice(_passages(markdown), MAX_PASSAGES))


def key_passages(
    candidates: Sequence[Passage], title: str, limit: int, known: Collection[str] = (), *, terse: bool = False
) -> list[Passage]:
    """Picks the most telling passages in their order, leaving out the `known` ones.

    In `terse` notes, fragments count.
    """
    usable = [passage for passage in dict.fromkeys(candidates) if passage.text not in known]
    pool = [passage for passage in usable if _can_stand_alone(passage) or (terse and _is_prose(passage))]
    if not pool and not known:
        pool = [passage for passage in usable if _is_prose(passage)] or usable
    words = {passage: set(terms(without_addresses(passage.text))) for passage in pool}
    # A word counts once for each section, so that one long list cannot make its words the page's subject.
    has_sections = len({passage.context for passage in pool}) > 2
    spread = {(term, each.context if has_sections else each.text) for each in pool for term in words[each]}
    frequency = Counter(term for term, _ in spread)
    topic = set(terms(title))
    prominence = _prominence(candidates)
    scores = {}
    for place, passage in enumerate(pool):
        weight = sum(math.log1p(frequency[term]) + (term in topic) for term in words[passage])
        score = weight / math.sqrt(len(words[passage]) + 4) * (1 + 1 / (1 + place / 2))
        score *= 1.3 if _STATES_A_RULE.search(passage.text) else 1
        score *= min(1, _COMFORTABLE / len(passage.text)) * prominence[passage]
        scores[passage] = score * (0.5 if passage.header or _LEANS_ON_CONTEXT.match(passage.text) else 1)
    # A text's opening says what it is about, and the first passage stands in for a summary.
    opening = next((passage for passage in pool[:3] if words[passage] & topic), None)
    if opening:
        scores[opening] = max(scores.values()) * 2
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
    """Gives the words that a text uses most, by their stems."""
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    shown = without_addresses(text[:100_000])
    for word, count in Counter(split_words(f"{title} {title} {title} {shown}")).items():
        key = _key_of(word)
        if key:
            counts[key] += count
            spellings.setdefault(key, word)
    return {key: spellings[key] for key, _ in counts.most_common(_KEY_WORDS)}


def without_addresses(markdown: str) -> str:
    """Takes out the targets of links and the HTML around code, whose words the reader does not see."""
    return _ADDRESS.sub(" ", markdown)


def is_finished(sentence: str) -> bool:
    return sentence.rstrip("\"'”)*」』）").endswith((".", "!", "。", "．", "！"))


def first_heading(markdown: str) -> str:
    return next((block.text for block in blocks(markdown[:20_000]) if block.kind == "heading"), "")


@lru_cache(maxsize=1 << 15)
def _key_of(word: str) -> str:
    is_telling = len(word.encode()) > 3 and not (word.isdigit() or is_hiragana(word) or word.lower() in STOP_WORDS)
    return stem(word.lower()) if is_telling else ""


def _prominence(every: Sequence[Passage]) -> dict[Passage, float]:
    """Weighs each passage by where it stands: the start of a section says most, and an entry of a long list least."""
    weights = {}
    for _, under_heading in groupby(every, key=lambda passage: passage.context):
        section = list(under_heading)
        item_count = sum(passage.kind == "item" for passage in section)
        for place, passage in enumerate(filter(_is_prose, section)):
            is_in_long_list = passage.kind == "item" and item_count > _SHORT_LIST
            weights[passage] = 0.4 if is_in_long_list else 1 + 0.8 / (1 + place)
    return dict.fromkeys(every, 1.0) | weights


def _can_stand_alone(passage: Passage) -> bool:
    text = passage.text
    is_long_enough = len(text) >= 30 if text.isascii() else len(text.encode()) >= 36
    has_an_end = len(text) > 80 or not text[-1].isalnum() or passage.kind == "item"  # lists omit the full stop
    return _is_prose(passage) and is_long_enough and has_an_end and not _FURNITURE.search(text)


def _is_prose(passage: Passage) -> bool:
    return passage.kind in ("sentence", "item") and not passage.text.endswith((":", "：", "?", "？"))


def _passages(markdown: str) -> Iterator[Passage]:
    heading = header = term = ""
    for kind, text, *_ in blocks(markdown):
        if kind == "heading":
            heading = text[:_LONGEST]
        elif kind == "code":
            lines = (" ".join(line.split()) for line in text.split("\n"))
            yield from (Passage(line[:_LONGEST], heading, "code") for line in lines if line)
        elif kind == "term":
            term = text
        elif kind == "row" and not header:
            header = text[:_LONGEST]
        elif kind == "row" and text.strip("|-: "):
            yield Passage(text[:_LONGEST], heading, "row", header)
        elif kind in ("prose", "item"):
            for sentence in sentences(text):
                yield Passage(sentence, heading, "item" if kind == "item" else "sentence", term)
                term = ""
        header = header if kind == "row" else ""


def sentences(paragraph: str) -> Iterator[str]:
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
        space = text.rfind(" ", start + 1, end)
        if end < len(text) and space > 0:
            end = space
        yield text[start:end].strip()
        start = end
