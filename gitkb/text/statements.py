"""Reads a sentence as a statement: what it names, in which order, and which part of it is denied.

`tokens.terms` asks what a text is about, and drops `not`, `before` and `<`. Here those matter most.
"""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from gitkb.text.tokens import NEGATIONS, is_cjk, is_hiragana, normalize, stem

# Words that can come or go without changing a piece of advice.
_FILLER = frozenset(
    """
    a an the this that these those there it its their his her our your we you is are be been being was were am do does
    did should must shall ought please always all every each any some one also just simply really very which who
    use uses used using has have having ensure remember
    必 常 絶対 必須 必要 使用 使 利用 行 全 化
    """.split()
)
# Words that tie terms together. They help to see a change of order, but two wordings may differ in them.
LINKS = frozenset("of in on at for by and when to with は が を に で の と へ も".split())
_SYNONYMS = {
    **dict.fromkeys(("if", "whenever"), "when"),
    **dict.fromkeys(("within", "inside"), "in"),
    **dict.fromkeys(("need", "needs", "needed", "requires", "required"), "require"),
    **dict(zip("zero two three four five six seven eight nine".split(), "023456789", strict=True)),
    "ten": "10",
    "twice": "2",
    "across": "between",
    "into": "to",
}
_EXCEPTIONS = frozenset({"without", "unless", "except"})
_DENIES_WHAT_FOLLOWS = (NEGATIONS | _EXCEPTIONS).union(
    "avoids avoiding avoided instead rarely seldom dont doesnt didnt isnt arent cant shouldnt mustnt".split()
)
_DENIES_WHAT_PRECEDES = "¬"
_ENDS_CLAUSE = frozenset(", ; : . ! ? ( ) 、 。 but because so otherwise".split())

# Phrases whose words mislead one by one, each after a piece of it that is quick to look for.
_IDIOMS = (
    ("rather than", "rather than", "instead"),
    (" forget", r"(?i)\b(?:not|never|dont) forget\b(?: to\b)?", ""),
    ("top using", r"(?i)\bstop using\b", "not"),
    (" to avoid", r"(?i)(?<!try)(?<!best)(?<!better)(?<!\bis)(?<!need)(?<!have)(?<!sure) to avoid\b", " to prevent"),
    (",", r"(?<=\d),(?=\d{3}\b)", ""),
)
_JAPANESE_FALSE_DENIAL = (
    "(?:なければ|なくては|ないと|ねば)(?:ならない|なりません|いけない|いけません)|かもしれない|しかない"
    "|忘れ(?:ない|ず)|避ける(?=ため)"
)
_JAPANESE_DENIAL = (
    "ではなく|の代わりに|のかわりに|(?<![少危])な(?:い|かった|く)|ません|(?<![必まは])ず(?![つれら])|なし|無し|無い"
    "|禁止|厳禁|不可(?![欠逆])|不要|避け|やめ|控え|べからず|ダメ|だめ|(?<=は)NG|(?<=る)な(?![ぁ-ゖ])"
)
_JAPANESE_GRAMMAR = (
    "から|より|まで|だけ|のみ|ください|ように|すべて|すべき|べき|します|させ|される|する|して|こと|です|である|ます|ましょう"
    "|ては(?:いけ|なら)|[はがをにでのとへもしせさずてるうくわだ]"
)
_JAPANESE_MARKERS = frozenset("から より まで だけ のみ させ".split())


class Statement(NamedTuple):
    sequence: tuple[str, ...]
    """Terms and links, in order."""
    terms: frozenset[str]
    denials: tuple[frozenset[str], ...]
    """For each denied clause, the terms that it denies."""
    denied: frozenset[str]
    passive: bool


@lru_cache(maxsize=1 << 12)
def read_statement(text: str) -> Statement:
    text = _plainly(text)
    names = _names_in(text)
    sequence: list[str] = []
    denials = []
    clause_start = 0
    denied_from: int | None = None
    for word in [*_word(text.isascii()).findall(text), "."]:
        lower = word.lower()
        if word in names:
            sequence.append(f"`{lower}`")
        elif lower in _EXCEPTIONS and denied_from is not None:
            denied_from = None  # "never retry without a key" advises retrying with one
        elif lower in _DENIES_WHAT_FOLLOWS or lower in _ENDS_CLAUSE or word == _DENIES_WHAT_PRECEDES:
            if word == _DENIES_WHAT_PRECEDES:
                denied_from = clause_start
            if denied_from is not None:
                denials.append(frozenset(sequence[denied_from:] or sequence[clause_start:]) - LINKS)
            if lower in _DENIES_WHAT_FOLLOWS:
                denied_from = len(sequence)
            else:
                clause_start, denied_from = len(sequence), None
        else:
            sequence += _meanings(word)
    passive = " by " in text and re.search(r"\b(?:is|are|was|were|be|been|being|gets?) \w+ by ", text) is not None
    return Statement(tuple(sequence), frozenset(sequence) - LINKS, tuple(denials), frozenset().union(*denials), passive)


def _plainly(text: str) -> str:
    text = normalize(text)
    for hint, idiom, meaning in _IDIOMS:
        if hint in text:
            text = re.sub(idiom, meaning, text)
    if text.isascii():
        return text
    return re.sub(_JAPANESE_DENIAL, _DENIES_WHAT_PRECEDES, re.sub(_JAPANESE_FALSE_DENIAL, "", text))


def _names_in(text: str) -> set[str]:
    """The small words that name something here, as in `all`, any() or "service A and service B"."""
    found = re.findall(r"`(\w+)`|\b(\w+)\(\)", text) if "`" in text or "()" in text else []
    names = {word for pair in found for word in pair if word.lower() in _FILLER or word.lower() in LINKS}
    return names | {"A"} if "B" in text and re.search(r"\bB\b", text) else names


@lru_cache(maxsize=1 << 15)
def _meanings(word: str) -> tuple[str, ...]:
    if is_hiragana(word):
        grammar = re.findall(_JAPANESE_GRAMMAR, word)
        rest = re.sub(_JAPANESE_GRAMMAR, "", word)
        return (*filter(None, [rest]), *(piece for piece in grammar if piece in LINKS or piece in _JAPANESE_MARKERS))
    if is_cjk(word):
        return () if word in _FILLER else (word.removesuffix("ー").removesuffix("化") or word,)
    if word[0] == "-" or word in ("A", "I"):
        return () if word in ("-", "--", "A") else (word,)  # `-d` is not `-D`
    lower = word.casefold()
    lower = _SYNONYMS.get(lower, lower)
    if lower in _FILLER:
        return ()
    return (lower if lower in LINKS else stem(lower),)


@cache
def _word(ascii_only: bool) -> re.Pattern[str]:
    """Like `split_words`, but flags, versions, paths and operators survive, and so does a clause's punctuation."""
    letter = r"\w" if ascii_only else r"[^\W々-鿿]"
    word = rf"(?:(?<!\S)(?:--?|[.:]))?{letter}+(?:[./]{letter}+)*(?:\+\+|#|/(?!\S))?"
    pattern = rf"""{word}|[<>=!&|+*/%^~$@\\]+|\[\]|\{{\}}|""|[,;:.?()]"""
    return re.compile(
        pattern if ascii_only else pattern + r"|[ぁ-ゖ]+|[ァ-ヺー]+|[々㐀-鿿]+|[、。¬]|[^\s\w!-~「」『』・“”‘—–]"
    )
