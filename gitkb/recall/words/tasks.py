"""Finds the lessons for a task that somebody typed, which often shares one word with its lesson, or none.

Beside what clearly fits (see `relevance.py`), it offers a lesson whose topic the task names, and with a model one that
is close in meaning. Both are guesses, so neither is made for a chore that the lesson does not speak of.
"""

import math
from collections.abc import Iterator, Mapping, Sequence

from gitkb.recall.index import Index
from gitkb.recall.model import Entry, Found
from gitkb.recall.selection import found_matches, why_words_match
from gitkb.recall.words.closeness import CLOSE_IN_MEANING
from gitkb.recall.words.everyday import chore_words, is_common, telling_words
from gitkb.recall.words.relevance import Rarity, fitting, words_among
from gitkb.store.fulltext.index import MAX_QUERY_CHARACTERS
from gitkb.store.fulltext.terms import search_terms, terms_of
from gitkb.text.tokens import split_words

_CANDIDATES = 5
_MAX_GUESSES = 2
_GUESS_SCORE = 0.5  # At most. What clearly fits scores up to 1.
_MAX_TASK_WORDS = 12  # A longer text names some lesson's topic by chance.
_MAX_WORDS_TIMES_ENTRIES = 600  # So does a shorter one in a larger base, unless two words agree.
_LONG_STEM = 7  # Short words are the frequent ones, and have many senses.

_CLOSE = 0.35
_CLOSE_WITH_A_WORD = 0.24
_UNRELATED = 0.15
_SMALL_BASE = 40
_RISE_PER_DOUBLING = 0.03  # The more entries there are, the closer one comes by chance.


def fitting_task(index: Index, text: str, closeness: Mapping[str, float]) -> list[Found]:
    """`closeness` is the text's to each entry, and is empty without a model."""
    text = text[:MAX_QUERY_CHARACTERS]
    clear = fitting(index, text)
    words = telling_words(text)
    guesses = [*_by_shared_word(index, words, closeness), *_by_meaning(index, words, closeness)]
    chores = chore_words(text)
    known = {found.entry.key for found in clear}
    kept: dict[str, Found] = {}
    for guess in sorted(guesses, key=lambda found: -found.score):
        if guess.entry.key not in known and _speaks_of(guess.entry, chores):
            kept.setdefault(guess.entry.key, guess)
    return [*clear, *list(kept.values())[:_MAX_GUESSES]]


def _by_shared_word(index: Index, words: Sequence[str], closeness: Mapping[str, float]) -> Iterator[Found]:
    if len(words) > _MAX_TASK_WORDS:
        return
    matches = index.fulltext.search(" . ".join(words), _CANDIDATES, typos=False)
    entry_count = index.fulltext.document_count()
    one_word_will_do = len(words) * entry_count <= _MAX_WORDS_TIMES_ENTRIES
    for found, match in found_matches(index, matches):
        entry = found.entry
        rarity = Rarity(match, entry_count)
        rare = [word for word in words_among(words, rarity.entries_by_term) if rarity.is_rare(word)]
        stated = words_among(rare, set(search_terms(entry.statement)))
        if not entry.lessons or not stated:
            continue
        is_topic = len(rare) > 1 or (one_word_will_do and _is_topic(stated[0], entry, rarity))
        if entry.key in closeness:
            is_topic = closeness[entry.key] >= (_UNRELATED if is_topic else _CLOSE_WITH_A_WORD + _rise(closeness))
        if is_topic:
            score = _GUESS_SCORE * match.score / matches[0].score
            yield found._replace(score=score, why=why_words_match(rare), words=rare)


def _is_topic(word: str, entry: Entry, rarity: Rarity) -> bool:
    """A topic stands in the title, and in no other entry. A short one is a name, or recurs in its commit."""
    if rarity.entries_holding(word) > 1 or not words_among([word], set(search_terms(entry.title))):
        return False
    if not word.isascii() or len(terms_of(word)[0]) >= _LONG_STEM:
        return True
    names = [each for each in split_words(entry.title)[1:] if each[0].isupper()]
    surroundings = " ".join([*names, *(origin.subject for origin in entry.origins), *entry.anchors])
    return bool(words_among([word], set(search_terms(surroundings))))


def _by_meaning(index: Index, words: Sequence[str], closeness: Mapping[str, float]) -> Iterator[Found]:
    if all(map(is_common, words)):  # "Undo that" is close to something, and about nothing.
        return
    least = _CLOSE + _rise(closeness)
    close = sorted((key for key in closeness if closeness[key] >= least), key=lambda key: -closeness[key])
    for key, entry in index.entries(close[:_CANDIDATES]).items():
        yield Found(entry, _GUESS_SCORE * closeness[key] / closeness[close[0]], CLOSE_IN_MEANING)


def _rise(closeness: Mapping[str, float]) -> float:
    return _RISE_PER_DOUBLING * math.log2(max(len(closeness) / _SMALL_BASE, 1))


def _speaks_of(entry: Entry, chores: Sequence[str]) -> bool:
    if not chores:
        return True
    return bool(words_among(chores, set(search_terms(" ".join([entry.statement, *entry.anchors])))))
