"""Finds statements that disagree, without a model. A false alarm costs a reader's trust, so it errs towards silence."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product

from gitkb.text.opposites import contradicts
from gitkb.text.statements import read_statement
from gitkb.text.tokens import split_words

_MIN_SHARED = 3
_RARE_WORDS = 3
_MAX_PARTNERS = 25
_MAX_CLAUSES = 6
_WORD = re.compile(r"[^\W\d_ぁ-鿿]{3,5}|[ァ-ー]{2,}|[㐀-鿿]{2}")
# What a text says of itself, an entry in the history of something that it does not name, a term on its own, and
# the line above a list.
_NO_CLAIM = re.compile(
    r"\b[Tt]his (?:section|page|chapter|document|guide|article)\b|^(?:Changed|New|Added|Deprecated) (?:in|since) \S"
    r"|^\*\*[^*]*[^*.!。]\*\*$|[:：]$"
)
_ASIDE = re.compile(r" \((?:if|when|unless) [^()]*\)")
_LIST = re.compile(r"(?<!\S)[^\s,]{1,80}(?:, (?!and |or )[^\s,]{1,80})+(?:,? (?:and|or) |, )[^\s,]{1,80}(?<![.;])")
_SEPARATOR = re.compile(r",? (?:and|or) |, |、")
_OPENING = re.compile(r"(?:The|An?) (?:\w+ of (?:the|an?) )?([a-z]+) ")


def disagree(one: str, other: str) -> bool:
    """Tells whether two sentences say the same thing but for a negation, an opposite, a number or a version."""
    if one.startswith("|") and one.split("|")[:2] != other.split("|")[:2]:
        return False  # a table's first column says what each row is about
    if _is_reordered(one, other):
        return False
    one, other = (_LIST.sub(_numbers_of, _ASIDE.sub("", text)) for text in (one, other))
    if _NO_CLAIM.search(one) or _NO_CLAIM.search(other) or _open_on_two_things(one, other):
        return False
    if _differ_only_in_verdict(one, other, _MIN_SHARED):
        return True
    ours, theirs = (re.split(r"[,;] |[、；]", text)[:_MAX_CLAUSES] for text in (one, other))
    if len(ours) == len(theirs) == 1 or set(ours) <= set(theirs) or set(theirs) <= set(ours):
        return False
    our_names, their_names = (set(text.split("`")[1::2]) for text in (one, other))
    if our_names - their_names and their_names - our_names:
        return False
    # A clause has lost its context, so it must bring more of its own; and it must not follow a condition.
    return _differ_only_in_verdict(ours[0], theirs[0], _MIN_SHARED + 1) and not _is_condition(ours[0])


def disagreements(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Pairs of indexes. A sentence that both sources hold is no side: they are then listing cases, not disputing."""
    common = set(ours) & set(theirs)
    taken: set[int] = set()
    for index, partners in likely_partners(ours, theirs):
        if ours[index] in common:
            continue
        for partner in partners:
            if partner not in taken and theirs[partner] not in common and disagree(ours[index], theirs[partner]):
                taken.add(partner)
                yield index, partner
                break


def likely_partners(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[tuple[int, list[int]]]:
    """Yields each of ours with those of theirs that share most of its words, closest first. Rare words lead to them."""
    their_words = [_words(text) for text in theirs]
    holders: dict[str, list[int]] = {}
    for index, found in enumerate(their_words):
        for word in found:
            holders.setdefault(word, []).append(index)
    is_one_list = ours is theirs
    fewest = 2 if is_one_list else 1  # Holders of a word, of which the sentence itself may be one.
    for index, words in enumerate(map(_words, ours)):
        rarest = sorted((len(holders[word]), word) for word in words if len(holders.get(word, ())) >= fewest)
        near = {partner for _, word in rarest[:_RARE_WORDS] for partner in holders[word][:_MAX_PARTNERS]}
        if is_one_list:
            near.discard(index)
        close = []
        for partner in near:
            shared = len(words & their_words[partner])
            if shared >= 2 and shared * 2 >= min(len(words), len(their_words[partner])):
                close.append((-shared, partner))
        if close:
            yield index, [partner for _, partner in sorted(close)[:_RARE_WORDS]]


@lru_cache(maxsize=1 << 15)
def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.lower()))


def _is_reordered(one: str, other: str) -> bool:
    """Says whether two sentences list the same things in another order."""
    ours, theirs = (sorted(split_words(_SEPARATOR.sub(" ", text.lower()))) for text in (one, other))
    return ours == theirs and len(_SEPARATOR.findall(one)) > 1


def _numbers_of(members: re.Match[str]) -> str:
    """Keeps the numbers of a list. One that gains or loses a name, such as `no-cache`, denies nothing."""
    return " ".join(sorted(member for member in _SEPARATOR.split(members[0]) if member.strip("`")[:1].isdigit()))


def _differ_only_in_verdict(one: str, other: str, min_shared: int) -> bool:
    ours, theirs = _subject(one), _subject(other)
    shared = ours & theirs
    if len(shared) < min_shared or len(shared) < 0.6 * len(ours | theirs):
        return False
    # When each has a word of its own, they speak of two things, unless those words are opposites.
    opposed = any(contradicts(a, b) for a, b in product(ours - shared, theirs - shared) if (a + b).isalpha())
    if ours - shared and theirs - shared and not opposed:
        return False
    return contradicts(one, other) and not _are_numbered_cases(one, other)


def _open_on_two_things(one: str, other: str) -> bool:
    """Opposites in the subject, as in "the minimum size" and "the maximum size", are no verdicts."""
    ours, theirs = _OPENING.match(one), _OPENING.match(other)
    return bool(ours and theirs and contradicts(ours[1], theirs[1]))


def _subject(text: str) -> set[str]:
    return {term for term in read_statement(text).terms if not term[0].isdigit() and not re.match(r"v\d", term)}


def _are_numbered_cases(one: str, other: str) -> bool:
    """Step 1 may take 5 s while step 2 takes 9 s."""
    label = r"(?i)\b(?:step|figure|table|chapter|part|section|example|error|code|number|no\.) (\d+)"
    return re.findall(label, one) != re.findall(label, other)


def _is_condition(clause: str) -> bool:
    return bool(re.match(r"(?i)(?:if|when|unless|while|in|on|for|with|since)\b|.{0,200}(?:場合|とき|なら)", clause))
