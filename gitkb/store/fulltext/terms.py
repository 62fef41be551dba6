"""What the full-text index keeps of a text: stems, the parts of identifiers, and CJK characters in pairs."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby, pairwise

from gitkb.text.tokens import (
    STOP_WORDS,
    character_pairs,
    is_cjk,
    is_hiragana,
    split_identifier,
    split_words,
    unaccented,
)

_MAX_WORD = 80  # Longer ones are encoded data.
_SHORTEST_HASH = 7
# Marks a term that was written in two parts. Unmarked, `time out` would count a third time for matching `time-out`.
_JOINED = "‐"
# Stop words that are also a language's keywords. They are indexed with a mark, so that only a query for them matches.
_KEYWORDS = frozenset(
    "all and any as do each else for from having if in into is none not or this unless until use using when where "
    "while with".split()
)
_KEYWORD = "‑"
KEYWORD_TERMS = frozenset(word + _KEYWORD for word in _KEYWORDS)


def search_words(text: str) -> list[str]:
    """Gives the words in order. Japanese stays in whole runs, since a pair may span two scripts."""
    words = split_words(_with_names_spelled(text))
    if text.isascii():
        return words
    joined = []
    for is_japanese, run in groupby(words, key=is_cjk):
        if is_japanese:
            joined.append("".join(run))
        else:
            joined.extend(run)
    return joined


def joined_terms(text: str) -> list[str]:
    """`time-out` and `Node.js` are also written `timeout` and `nodejs`."""
    pairs = re.findall(r"(?<![\w./-])([A-Za-z]{1,20})(?:-|\.(?=js\b))([A-Za-z]{2,20})(?![\w/-])", text, re.ASCII)
    return [term + _JOINED for pair in dict.fromkeys(pairs) for term in terms_of("".join(pair).lower())]


def keyword_terms(words: Iterable[str]) -> list[str]:
    return [word + _KEYWORD for word in sorted(_KEYWORDS.intersection(map(str.lower, words)))]


def keywords_asked_for(query: str) -> Iterator[tuple[str, str]]:
    """Gives a term and its word for each keyword that stands in backticks, or in a query that has no other terms."""
    words = re.findall(r"`(\w+)`", query) if search_terms(query) else search_words(query)
    for term in keyword_terms(words):
        yield term, term.removesuffix(_KEYWORD)


def other_spacings(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Gives terms to try, each with its word: `time out` may be written `timeout`, and `timeout` as `time-out`."""
    for word in filter(str.isascii, words):
        terms = terms_of(word)
        if terms:
            yield terms[0] + _JOINED, word
    for first, second in pairwise(words):
        joined = first + second
        terms = terms_of(joined.lower()) if joined.isascii() else ()
        if terms:
            yield terms[0], joined


def search_terms(text: str) -> list[str]:
    return [term for word in search_words(text) for term in terms_of(word)]


def terms_of(word: str) -> tuple[str, ...]:
    """A whole identifier comes before its parts: `expire_on_commit` and `expireOnCommit` give the same terms."""
    if not is_cjk(word):
        return _stems(word)
    lone_kanji = [character for character in word if _is_kanji(character)] if len(word) > 1 else []
    return (*lone_kanji, *character_pairs(word))


def matched_parts(word: str, terms: Collection[str]) -> list[str]:
    """Puts overlapping pairs of characters together again. Any other word matches whole."""
    if not is_cjk(word):
        return [word]
    in_matched_pair: set[int] = set()
    for position, pair in enumerate(character_pairs(word)):
        if pair in terms:
            in_matched_pair.update((position, position + 1))
    masked = []
    for position, character in enumerate(word):
        is_matched = position in in_matched_pair or character in terms
        masked.append(character if is_matched else " ")
    return "".join(masked).split()


def is_fragment(term: str) -> bool:
    """Spots one CJK character, or a pair with a particle or an ending. Any two Japanese texts share some."""
    return is_cjk(term) and (len(term) == 1 or any(map(is_hiragana, term)))


@lru_cache(maxsize=1 << 16)
def spellings_of(word: str) -> tuple[str, ...]:
    """Gives the word and its parts, in lower case and unstemmed."""
    whole = unaccented(word.casefold().replace("_", ""))
    if not whole or whole in STOP_WORDS or len(whole) > _MAX_WORD or is_cjk(word):
        return ()
    parts = split_identifier(unaccented(word))
    if len(parts) < 2 or _is_hash(whole):
        return (whole,)
    return (whole, *(part for part in parts if len(part) > 1 and part not in STOP_WORDS))


@lru_cache(maxsize=1 << 16)
def _stems(word: str) -> tuple[str, ...]:
    return tuple(map(_stemmer(), spellings_of(word)))


@cache
def _stemmer() -> Callable[[str], str]:
    import Stemmer

    stem: Callable[[str], str] = Stemmer.Stemmer("english", 0).stemWord
    return stem


def _with_names_spelled(text: str) -> str:
    """Without their punctuation, C, C++ and C# would be one word."""
    if "++" not in text and "#" not in text:
        return text
    return re.sub(r"(?ai)\b(c\+\+|[cf]#)", lambda name: name[1].replace("++", "pp ").replace("#", "sharp "), text)


def _is_hash(word: str) -> bool:
    """Spots a commit's or a lesson's id. Its parts, such as `db` or `429`, are there by chance."""
    return len(word) >= _SHORTEST_HASH and not word.isalpha() and not word.removeprefix("k").strip("0123456789abcdef")


def _is_kanji(character: str) -> bool:
    return "\u3400" <= character <= "\u9fff" or "\uf900" <= character <= "\ufaff"
