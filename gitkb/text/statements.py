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
_DENIES_OR_ENDS_CLAUSE = _DENIES_WHAT_FOLLOWS | _ENDS_CLAUSE | {_DENIES_WHAT_PRECEDES}
_PASSIVE = r"\b(?:is|are|was|were|be|been|being|gets?) \w+ by "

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
    text = _without_idioms(text)
    sequence, denials = _read_clauses(text)
    return Statement(
        sequence=tuple(sequence),
        terms=frozenset(sequence) - LINKS,
        denials=tuple(denials),
        denied=frozenset().union(*denials),
        passive=" by " in text and re.search(_PASSIVE, text) is not None,
    )


def _read_clauses(text: str) -> tuple[list[str], list[frozenset[str]]]:
    """Returns the terms and links in order, and the terms of each denial."""
    names = _small_words_used_as_names(text)
    words = _word_pattern(text.isascii()).findall(text)
    words.append(".")  # Ends the last clause.
    sequence: list[str] = []
    denials = []
    clause_start = 0
    denied_from: int | None = None
    for word in words:
        lower = word.lower()
        if word in names:
            sequence.append(f"`{lower}`")
        elif lower not in _DENIES_OR_ENDS_CLAUSE:
            sequence += _terms_and_links(word)
        elif lower in _EXCEPTIONS and denied_from is not None:
            denied_from = None  # "never retry without a key" advises retrying with one
        else:
            if word == _DENIES_WHAT_PRECEDES:
                denied_from = clause_start
            if denied_from is not None:
                # A denial that nothing follows is about its own clause.
                denied = sequence[denied_from:] or sequence[clause_start:]
                denials.append(frozenset(denied) - LINKS)
            if lower in _DENIES_WHAT_FOLLOWS:
                denied_from = len(sequence)
            else:
                clause_start = len(sequence)
                denied_from = None
    return sequence, denials


def _without_idioms(text: str) -> str:
    text = normalize(text)
    for hint, idiom, meaning in _IDIOMS:
        if hint in text:
            text = re.sub(idiom, meaning, text)
    if text.isascii():
        return text
    text = re.sub(_JAPANESE_FALSE_DENIAL, "", text)
    return re.sub(_JAPANESE_DENIAL, _DENIES_WHAT_PRECEDES, text)


def _small_words_used_as_names(text: str) -> set[str]:
    """Gives the small words that name something here, as in `all`, any() or "service A and service B"."""
    names = set()
    if "`" in text or "()" in text:
        for quoted, called in re.findall(r"`(\w+)`|\b(\w+)\(\)", text):
            word = quoted or called
            if word.lower() in _FILLER or word.lower() in LINKS:
                names.add(word)
    if "B" in text and re.search(r"\bB\b", text):
        names.add("A")
    return names


@lru_cache(maxsize=1 << 15)
def _terms_and_links(word: str) -> tuple[str, ...]:
    if is_hiragana(word):
        return _hiragana_terms_and_links(word)
    if is_cjk(word):
        if word in _FILLER:
            return ()
        return (word.removesuffix("ー").removesuffix("化") or word,)
    if word in ("-", "--", "A"):
        return ()
    if word[0] == "-" or word == "I":
        return (word,)  # `-d` is not `-D`
    lower = word.casefold()
    lower = _SYNONYMS.get(lower, lower)
    if lower in _FILLER:
        return ()
    return (lower if lower in LINKS else stem(lower),)


def _hiragana_terms_and_links(run: str) -> tuple[str, ...]:
    grammar = re.findall(_JAPANESE_GRAMMAR, run)
    particles = [piece for piece in grammar if piece in LINKS or piece in _JAPANESE_MARKERS]
    content = re.sub(_JAPANESE_GRAMMAR, "", run)
    if content:
        return (content, *particles)
    return tuple(particles)


@cache
def _word_pattern(ascii_only: bool) -> re.Pattern[str]:
    """Like `split_words`, but flags, versions, paths and operators survive, and so does a clause's punctuation."""
    letter = r"\w" if ascii_only else r"[^\W々-鿿]"
    word = rf"(?:(?<!\S)(?:--?|[.:]))?{letter}+(?:[./]{letter}+)*(?:\+\+|#|/(?!\S))?"
    operator = r"""[<>=!&|+*/%^~$@\\]+|\[\]|\{\}|"{2}"""
    punctuation = r"[,;:.?()]"
    alternatives = [word, operator, punctuation]
    if not ascii_only:
        japanese = r"[ぁ-ゖ]+|[ァ-ヺー]+|[々㐀-鿿]+|[、。¬]"
        other_symbol = r"[^\s\w!-~「」『』・“”‘—–]"
        alternatives += [japanese, other_symbol]
    return re.compile("|".join(alternatives))
