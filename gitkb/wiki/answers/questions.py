"""Reads a question: which of its words an answer must hold, and what kind of answer it wants."""

import re
from collections.abc import Set
from dataclasses import dataclass
from functools import lru_cache

from gitkb.store.fulltext.terms import terms_of
from gitkb.text.tokens import is_cjk, split_words, word_terms

# These say what form the answer should take, and nothing of its subject.
_FORM = re.compile(
    r"(?i)\bcheat[ -]?sheets?\b|\b(?:quick|short) (?:reference|guide)\b|\bbest practices?\b|\bhow (?:long|many|much"
    r"|often|big|large)\b|^(?:an? )?(?:overview|summary|guide|introduction|notes|tips) (?:of|on|to|for)\b"
    r"|チートシート|早見表|まとめ|方法|場合|意味|[何誰教]"
)
# A source may well say these in other words, so they count for little however rare they are in the wiki.
_EVERYDAY = """
    able actually allow already another anybody anyone anything apply ask available back become begin best better big
    bring calculate call came cause certain change check choose come compare compute correct create currently decide
    describe determine difference different done easy enough ever everything exactly example exist explain fast find
    fix get give go good got guide handle happen help hold keep kept kind know last learn leave let like little long
    look lot made make many matter mean mention need new normally obtain often okay old one overview people perform
    pick place possible properly provide purpose put really reason recommend remain replace require right safe say see
    set show small somebody someone something specify start stay still stop summary support suppose sure take tell
    thing think time tip trigger try turn two typically understand usually want way well work
"""
# Words that manuals use for one another.
_SYNONYMS = (
    "make create generate build",
    "delete remove erase drop",
    "skip bypass omit",
    "reject refuse deny abort",
    "show display print",
    "get obtain retrieve return compute calculate",
    "start begin launch",
    "stop terminate quit exit",
    "change modify edit alter",
    "run execute invoke",
    "check verify validate",
    "keep kept retain preserve",
    "enable activate",
    "disable deactivate",
    "find search locate",
    "folder directory",
    "maximum max",
    "minimum min",
    "config configuration",
)
_WANTS_A_NUMBER = re.compile(
    r"(?i)\bhow (?:long|many|much|often|big|large)\b|\b(?:what|which)\b.*\b(?:default|max|min)"
)
_NEEDS_A_QUANTITY = re.compile(r"(?i)\bhow (?:many|much|big|large)\b|\bwhat(?: is|['’]s) the (?:max|min)(?:imum)? ")
_WANTS_CODE = re.compile(r"(?i)\bhow (?:do|can|to|should|would)\b|\b(?:command|flag|option|example)\b")


@dataclass(frozen=True)
class Question:
    text: str
    words: dict[str, str]  # The spelling of each stem, in the question's order.
    synonyms: dict[str, str]  # For a stem that it lacks, the one of its own that means the same.
    everyday: frozenset[str]
    names: frozenset[str]  # The stems of proper nouns and identifiers, for which no other word can stand.
    wants_a_number: bool
    needs_a_quantity: bool  # Whether only a passage that states one can answer.
    wants_code: bool


def read_question(text: str) -> Question:
    words = split_words(_FORM.sub(" ", text))
    if not any(map(stems_of_word, words)):
        words = split_words(text)
    spellings: dict[str, str] = {}
    for word in words:
        for stem in stems_of_word(word):
            spellings.setdefault(stem, word)
    everyday = frozenset(spellings).intersection(stems(_EVERYDAY))
    names = frozenset(found[0] for found in map(stems_of_word, _names(text)) if found and found[0] in spellings)
    return Question(
        text=text,
        words=spellings,
        synonyms=_synonyms(spellings.keys()),
        everyday=everyday,
        names=names - everyday,
        wants_a_number=bool(_WANTS_A_NUMBER.search(text)),
        needs_a_quantity=bool(_NEEDS_A_QUANTITY.search(text)),
        wants_code=bool(_WANTS_CODE.search(text)),
    )


def stems(text: str) -> list[str]:
    return [stem for word in split_words(text) for stem in stems_of_word(word)]


@lru_cache(maxsize=1 << 16)
def stems_of_word(word: str) -> tuple[str, ...]:
    # The index keeps pairs of characters that span a particle, which say nothing of a subject.
    return word_terms(word) if is_cjk(word) else terms_of(word)


def _synonyms(asked: Set[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for group in map(stems, _SYNONYMS):
        for meant in sorted(asked & set(group)):
            found |= dict.fromkeys(set(group) - asked, meant)
    return found


def _names(text: str) -> list[str]:
    names = []
    for sentence in re.split(r"[.?!:] ", text):
        words = split_words(sentence)
        capitals_tell = any(word.islower() for word in words)
        names += [word for word in words if "_" in word.strip("_")]
        names += [word for word in words[1:] if capitals_tell and word != word.lower()]
    return names
