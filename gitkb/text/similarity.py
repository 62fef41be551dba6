"""Scores how alike two texts are, and finds the similar pairs among many without comparing them all."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

from gitkb.text.tokens import (
    VAGUE_WORDS,
    character_pairs,
    is_cjk,
    is_hiragana,
    is_katakana,
    split_words,
    stem,
    word_terms,
)

MAX_CHARACTERS = 600
"""Only this much of a text is compared."""

# A feature's weight, by the bit length of the number of texts that hold it. Buckets change seldom, so one more text
# leaves most scores as they were. The size of the collection plays no part, so three texts are judged as 3,000 are.
_WEIGHTS = (0, 10, 12, 11, 10, 9, 8, 7, 5)
_COMMON_BUCKET = len(_WEIGHTS) - 1
# Added to every text's squared length, so that short texts need more in common than long ones.
_LENGTH_PADDING = 12**2
_MIN_OVERLAP = 0.3
_OVERLAP_SHARE = 0.75


class Profile(NamedTuple):
    """A text, made ready to compare. Both fields are words joined by spaces, so a profile is cheap to store."""

    features: str
    spelling: str


def profile(text: str) -> Profile:
    words = split_words(text[:MAX_CHARACTERS])
    features = sorted(set(chain.from_iterable(map(_features, words))))
    if len(features) == 1:
        features.append(features[0] + "!")  # a pair must share two features; "use UTC" has one
    return Profile(" ".join(features), " ".join(sorted(map(str.lower, words))))


@lru_cache(maxsize=1 << 15)
def _features(word: str) -> tuple[str, ...]:
    """About one feature for each word, in either language, so that no word outweighs the rest by its length."""
    if not is_cjk(word):
        # Six letters are enough to tell words apart, and they let `validate` meet `validation`.
        return tuple(term if term.isdigit() else term[:6] for term in word_terms(word))
    if is_hiragana(word):
        return ()
    if is_katakana(word):
        word = word.rstrip("ー") or word
        return (word[:4], word[-4:]) if len(word) > 8 else (word[:4],)
    return tuple(character_pairs(word))


@cache
def _vague_features() -> frozenset[str]:
    return frozenset(stem(word)[:6] for word in VAGUE_WORDS) | frozenset("必常使行際時後前中内上用的")


@cache
def _spelling_scorer() -> Callable[[str, str], float]:
    # RapidFuzz costs two Python starts to import, and a new lesson is often like no other.
    from rapidfuzz import fuzz

    return fuzz.ratio  # on sorted words, which makes it `token_sort_ratio` without sorting for every pair


def frequency_bucket(count: int) -> int:
    return min(count.bit_length(), _COMMON_BUCKET)


class SimilarityIndex:
    """An inverted index over numbered profiles."""

    def __init__(self, profiles: Mapping[int, Profile]) -> None:
        self._profiles = profiles
        self._features = {number: each.features.split() for number, each in profiles.items()}
        self.frequencies = Counter(chain.from_iterable(self._features.values()))

    def holding(self, features: set[str]) -> set[int]:
        """Gives the texts that hold any of these features."""
        return {number for number, own in self._features.items() if not features.isdisjoint(own)}

    def pairs(self, wanted: Collection[int], min_overlap: float = _MIN_OVERLAP) -> Iterator[tuple[int, int, int]]:
        """Yields each similar pair that has a member in `wanted`, once, with its score out of 1,000."""
        for one, other, overlap in self._cosine_overlaps(wanted, min_overlap):
            spelling = _spelling_scorer()(self._profiles[one].spelling, self._profiles[other].spelling) / 100
            yield one, other, round(1000 * (_OVERLAP_SHARE * overlap + (1 - _OVERLAP_SHARE) * spelling))

    def _cosine_overlaps(self, wanted: Collection[int], min_overlap: float) -> Iterator[tuple[int, int, float]]:
        """Yields the cosine of the texts' features. Weights are integers, so no sum depends on its order."""
        features, frequencies = self._features, self.frequencies
        weight_of = _SquaredWeights(frequencies).__getitem__
        postings = self._postings(wanted)
        squared_lengths: dict[int, int] = {}
        for one in wanted:
            own = set(features[one])
            own_squared_length = _LENGTH_PADDING + sum(map(weight_of, own))
            squared_lengths[one] = own_squared_length
            rarest_first = sorted(own, key=frequencies.__getitem__)
            for other in _texts_sharing_two_features(rarest_first, postings, frequencies):
                if other not in squared_lengths:
                    squared_lengths[other] = _LENGTH_PADDING + sum(map(weight_of, features[other]))
                shared_weight = sum(map(weight_of, own.intersection(features[other])))
                overlap = shared_weight / (own_squared_length * squared_lengths[other]) ** 0.5
                if overlap >= min_overlap:
                    yield one, other, overlap
            # A wanted text joins the postings after its turn, so that each pair comes up once.
            for feature in own:
                postings[feature].add(one)

    def _postings(self, wanted: Collection[int]) -> dict[str, set[int]]:
        """Gives, for each feature of a wanted text, the other texts that hold it."""
        postings: dict[str, set[int]] = {feature: set() for number in wanted for feature in self._features[number]}
        needed = set(postings)
        for number in self._features.keys() - wanted:
            for feature in needed.intersection(self._features[number]):
                postings[feature].add(number)
        return postings


def _texts_sharing_two_features(
    rarest_first: list[str], postings: dict[str, set[int]], frequencies: Counter[str]
) -> set[int]:
    """Gives the texts that share two features or more, of which one at least is not common."""
    once: set[int] = set()
    twice: set[int] = set()
    for feature in rarest_first:
        holders = postings[feature]
        twice |= once & holders
        if frequencies[feature].bit_length() < _COMMON_BUCKET:
            once |= holders
    return twice


class _SquaredWeights(dict[str, int]):
    """Works out each weight on first use. It is a dict so that later look-ups run in C."""

    def __init__(self, frequencies: Counter[str]) -> None:
        self._frequencies = frequencies

    def __missing__(self, feature: str) -> int:
        weight = _WEIGHTS[frequency_bucket(self._frequencies[feature])]
        if feature in _vague_features():
            weight //= 2
        self[feature] = weight**2
        return weight**2
