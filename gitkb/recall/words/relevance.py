"""Decides whether a lesson fits a text well enough to be offered unasked. Unlike search, it often finds nothing.

Search proposes candidates. One fits if a single sentence of the text gives one of three kinds of evidence:

1. a decisive word, such as a rare identifier;
2. more words in common with the lesson than chance explains;
3. a quotation: most of the sentence stands in one passage of the lesson's body.
"""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from gitkb.recall.index import Index
from gitkb.recall.model import WIKI, Entry, Found
from gitkb.recall.selection import found_matches, why_words_match
from gitkb.recall.words.everyday import is_common, telling_words
from gitkb.recall.words.passages import best_passage
from gitkb.store.fulltext.index import MAX_QUERY_CHARACTERS, Match
from gitkb.store.fulltext.terms import search_terms, terms_of
from gitkb.text.tokens import is_cjk, is_katakana, split_words

_CANDIDATES = 20
_MAX_SENTENCES = 200
_SENTENCE_END = r"\n|(?<=[.!?])\s|[。！？]"
_CAMEL_CASE = "[a-z][A-Z]"
_MIXED_CASE_NAME = "[a-z][A-Z]|[A-Z]{2}[a-z]"  # GitHub, OAuth

_SHORT_TEXT_WORDS = 8
_MAX_WORDS_READ_AS_ONE_SENTENCE = 16
_MAX_ENTRIES_WITH_RARE_WORD = 3
_MAX_ENTRIES_BY_CHANCE = 3
_CLEAR_OVERLAP = 0.25  # From here on it does not matter how many entries hold the words.
_MIN_QUOTED_WORDS = 3
_MIN_QUOTED_SHARE = 0.65
_MIN_PAIRS_AT_THE_END = 4  # Longer than ーション.


class _Minimum(NamedTuple):
    """What a sentence and a lesson must have in common."""

    words: int
    overlap: float  # The share of the sentence that matches, times the share of the lesson.


_PROSE_MINIMUM = _Minimum(words=2, overlap=0.08)
_CODE_MINIMUM = _Minimum(words=3, overlap=0.16)  # Code shares words with everything.


class _Text(NamedTuple):
    """A prompt, an error or some code, reduced to its telling words."""

    sentences: list[list[str]]
    words: list[str]  # Each once.
    is_code: bool


def fitting(index: Index, text: str, labels: Sequence[str] = (), *, is_code: bool = False) -> list[Found]:
    """Gives the entries that one of the text's sentences or lines is clearly about, with scores up to 1."""
    reduced = _reduce(text, is_code=is_code)
    matches = index.fulltext.search(" . ".join(reduced.words), _CANDIDATES, labels=labels, typos=False)
    entry_count = index.fulltext.document_count()
    fits = []
    for found, match in found_matches(index, matches):
        candidate = _Candidate(index, found.entry, Rarity(match, entry_count), reduced)
        evidence = candidate.best_evidence()
        if evidence:
            score = match.score / matches[0].score
            fits.append(found._replace(score=score, why=why_words_match(evidence), words=evidence))
    return fits


def _reduce(text: str, *, is_code: bool) -> _Text:
    pieces = re.split(_SENTENCE_END, text[:MAX_QUERY_CHARACTERS])
    sentences = [telling_words(piece) for piece in dict.fromkeys(pieces)]
    sentences = [sentence for sentence in sentences if sentence][:_MAX_SENTENCES]
    words = list(dict.fromkeys(word for sentence in sentences for word in sentence))
    # A few short sentences are often about one thing.
    if not is_code and len(sentences) > 1 and len(words) <= _MAX_WORDS_READ_AS_ONE_SENTENCE:
        sentences.append(words)
    return _Text(sentences, words, is_code)


class Rarity:
    """How rare the words are that an entry shares with the text."""

    def __init__(self, match: Match, entry_count: int) -> None:
        self._entry_count = entry_count
        self.entries_by_term = {term.stem: term.documents for term in match.terms}

    def is_rare(self, word: str) -> bool:
        return self.entries_holding(word) <= _MAX_ENTRIES_WITH_RARE_WORD and not is_common(word)

    def rules_out_chance(self, shared: Sequence[str], sentence: Sequence[str]) -> bool:
        """Tells whether few other entries would share as much with the sentence by accident."""
        chance_of_all = math.prod(self._chance_in_another_entry(word) for word in shared)
        ways_to_pick = math.comb(len(sentence), len(shared))
        expected_entries = self._entry_count * chance_of_all * ways_to_pick
        return expected_entries < _MAX_ENTRIES_BY_CHANCE

    def _chance_in_another_entry(self, word: str) -> float:
        other_entries = max(self.entries_holding(word) - 1, 0)
        return other_entries / self._entry_count

    def entries_holding(self, word: str) -> int:
        counts = [self.entries_by_term[term] for term in _whole_terms(word) if term in self.entries_by_term]
        return min(counts, default=self._entry_count)


class _Candidate:
    """An entry that search proposed, held against the text one sentence at a time."""

    def __init__(self, index: Index, entry: Entry, rarity: Rarity, text: _Text) -> None:
        self._index = index
        self._entry = entry
        self._rarity = rarity
        self._text = text
        # The text of a page without lessons is only how it opens, which need not say what it is about.
        statement = entry.statement if entry.lessons else entry.title
        wordings = entry.text if entry.lessons else ""
        self._statement_size = max(len(telling_words(statement)), 1)
        self._subject_terms = set(search_terms(" ".join([entry.title, wordings, *entry.keywords])))
        self._names = {word.lower() for word in split_words(statement) if re.search(_MIXED_CASE_NAME, word)}

    def best_evidence(self) -> list[str]:
        """Gives the most words by which one sentence shows itself to be about this entry; none if it may be chance."""
        return max((self._evidence(sentence) for sentence in self._text.sentences), key=len)

    def _evidence(self, sentence: Sequence[str]) -> list[str]:
        shared = words_among(sentence, self._subject_terms)
        if any(self._is_decisive(word) for word in shared):
            return shared
        if self._overlaps_enough(shared, sentence):
            return shared
        if self._text.is_code or self._entry.type == WIKI:
            return []
        return self._quoted_words(sentence)

    def _is_decisive(self, word: str) -> bool:
        """One rare word is enough if it is an identifier, all that was said, or a name in a short text."""
        if not self._rarity.is_rare(word):
            return False
        if _is_identifier(word):
            return True
        if self._text.is_code:
            return False
        text_size = len(self._text.words)
        if text_size == 1:
            return True
        is_name = len(word) > 2 and (word.isupper() or word.lower() in self._names)
        return is_name and text_size <= _SHORT_TEXT_WORDS

    def _overlaps_enough(self, shared: Sequence[str], sentence: Sequence[str]) -> bool:
        minimum = _CODE_MINIMUM if self._text.is_code else _PROSE_MINIMUM
        if len(shared) < minimum.words:
            return False
        if len(shared) == minimum.words and all(is_common(word) for word in shared):
            return False
        share_of_sentence = len(shared) / len(sentence)
        share_of_lesson = min(len(shared) / self._statement_size, 1)
        overlap = share_of_sentence * share_of_lesson
        if overlap < minimum.overlap:
            return False
        return overlap >= _CLEAR_OVERLAP or self._rarity.rules_out_chance(shared, sentence)

    def _quoted_words(self, sentence: Sequence[str]) -> list[str]:
        """A commit's explanation or a page's body often quotes the error, and then in one place."""
        needed = max(_MIN_QUOTED_WORDS, _MIN_QUOTED_SHARE * len(sentence))
        anywhere = words_among(sentence, self._rarity.entries_by_term)
        if len(anywhere) < needed:
            return []
        passage = best_passage(self._index.body(self._entry.key), anywhere)
        quoted = words_among(anywhere, set(search_terms(passage)))
        if len(quoted) < needed or not self._rarity.rules_out_chance(quoted, sentence):
            return []
        return quoted


def _is_identifier(word: str) -> bool:
    if not word.isascii():
        return False
    return "_" in word.strip("_") or bool(re.search(_CAMEL_CASE, word))


def words_among(words: Iterable[str], terms: Collection[str]) -> list[str]:
    return [word for word in words if _is_among(word, terms)]


def _is_among(word: str, terms: Collection[str]) -> bool:
    """Half of a word's terms will do, as it may be a compound. But many loanwords end alike: ツール and メール."""
    matched = [term in terms for term in _whole_terms(word)]
    if is_katakana(word) and not matched[0] and sum(matched) < _MIN_PAIRS_AT_THE_END:
        return False
    return 2 * sum(matched) >= len(matched)


def _whole_terms(word: str) -> Sequence[str]:
    """Gives a word's terms without its parts: an identifier must match whole, and Japanese by pairs of characters."""
    terms = terms_of(word)
    if not is_cjk(word):
        return terms[:1]
    pair_length = min(len(word), 2)
    return [term for term in terms if len(term) == pair_length]
