"""Words and terms of English and Japanese text.

A *word* is what a reader sees: `AsyncSession`, `retries`, `キャッシュ`. A *term* is what gets compared: a stem, a part
of an identifier, or a few CJK characters.
"""

import re
import unicodedata
from functools import cache, lru_cache

NEGATIONS = frozenset("no not never none nobody nothing nowhere neither nor cannot without avoid".split())
STOP_WORDS = frozenset(
    """
    a about above after again against all also always am an and any are as at be because been before being below
    between both but by can cannot could did do does doing during each either else etc every few for from further had
    has have having he her here hers him his how however i if in instead into is it its itself just may me might more
    most much must my neither never no none nor not now of off on once only onto or other others otherwise our ours
    out over own per please rather same shall she should since so some such than that the their theirs them then there
    these they this those though through thus to too under unless until up upon us use used uses using very via was we
    were what when whenever where whether which while who whom whose why will with within without would yet you your
    """.split()
)

_KANJI = "々\u3400-\u9fff\uf900-\ufaff"
_KATAKANA = "ァ-ヺー"
_HIRAGANA = "ぁ-ゖ"
_HANGUL = "가-힣"
_MAX_KEYWORD_LENGTH = 40
_TOP_LENGTH_RANK = 8  # Up to this length, a longer word makes a better keyword. A name beats them all.
# Words that say what kind of sentence this is, and nothing of its subject.
VAGUE_WORDS = frozenset(
    """
    add avoid caused causes get gets got keep keeps let lets make makes made need needs needed new nothing one prefer
    put require required requires set sets still sure take takes thing things two way work works
    場合 必要 必須 使用 利用 可能 原因 以下 以上 絶対 実行 対応 確認 問題 一部 注意
    """.split()
)


def normalize(text: str) -> str:
    """NFKC, with contractions spelled out so that `don't` keeps its `not`."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("’", "'")
    if "'" in text:
        text = re.sub(r"(?i)\bcan't\b", "cannot", text)
        text = re.sub(r"(?i)\bwon't\b", "will not", text)
        text = re.sub(r"(?i)n't\b", " not", text)
        text = re.sub(r"(?i)(?<=\w)'(?:s|re|ve|ll|d|m)\b", "", text)
    return text


def split_words(text: str) -> list[str]:
    """Gives the words in order, in their own case. Identifiers stay whole; Japanese is cut where the script changes."""
    text = normalize(text)
    return (_ascii_word() if text.isascii() else _any_word()).findall(text)


def split_identifier(word: str) -> list[str]:
    """`parseHTTPHeader_v2` gives `parse http header v 2`."""
    if not word.isascii():
        return [part for part in word.casefold().split("_") if part]
    return [part.lower() for part in _identifier_part().findall(word)]


def is_cjk(word: str) -> bool:
    first = word[:1]
    return "々" <= first <= "鿿" or "가" <= first <= "힣" or "\uf900" <= first <= "\ufaff"


def is_hiragana(word: str) -> bool:
    return "ぁ" <= word[:1] <= "ゖ"


def is_katakana(word: str) -> bool:
    return "ァ" <= word[:1] <= "ー"


def character_pairs(run: str) -> list[str]:
    """Gives the overlapping pairs in a run of characters, or the run itself when it is too short."""
    return [run[start : start + 2] for start in range(len(run) - 1)] or [run]


def stem(word: str) -> str:
    """Strips inflection from a lower-case word, so `retry`, `retries` and `retried` meet. Never merges derivations."""
    if len(word) < 4 or not word.isalpha():
        return word
    if word.endswith("s") and not word.endswith(("ss", "us", "sis")):
        word = word[:-1]
    for suffix in ("ing", "ed"):
        base = word.removesuffix(suffix)
        if base == word or len(base) < 3 or word.endswith("eed"):
            continue
        has_vowel = not set(base).isdisjoint("aeiouy")
        if has_vowel:
            word = base
            break
    if len(word) > 3:
        ends_doubled = word[-1] == word[-2] and word[-1] != "s"
        if ends_doubled or word[-1] == "e":
            word = word[:-1]
    if len(word) > 2 and word[-1] == "y":
        return word[:-1] + "i"
    return word


def terms(text: str) -> list[str]:
    """Gives what a text is about, in order and with repeats: no stop words, no particles."""
    return [term for word in split_words(text) for term in word_terms(word)]


@lru_cache(maxsize=1 << 15)
def word_terms(word: str) -> tuple[str, ...]:
    if is_cjk(word):
        return _cjk_terms(word)
    whole = word.casefold().replace("_", "")
    if whole in STOP_WORDS or not whole:
        return ()
    parts = split_identifier(word)
    if len(parts) < 2:
        return (stem(whole),)
    # The whole is kept beside its parts, so `SQLite` still meets `sqlite`.
    return (stem(whole), *(stem(part) for part in parts if len(part) > 1 and part not in STOP_WORDS))


def keywords(text: str, limit: int = 6) -> list[str]:
    """Gives the most telling words of a text, readable and in the order they appear."""
    rank_of: dict[str, int] = {}
    spelling_of: dict[str, str] = {}
    for position, word in enumerate(_keyword_candidates(normalize(text))):
        lower = word.casefold()
        if lower in STOP_WORDS or lower in VAGUE_WORDS or not 1 < len(word) <= _MAX_KEYWORD_LENGTH:
            continue
        if word[0].isdigit() and not _may_be_status_code(word):
            continue
        term = stem(lower)
        if term in rank_of:
            continue
        is_identifier = not word[1:].islower() or not word.isalpha()
        is_proper_noun = position > 0 and word[0].isupper()
        rank_of[term] = min(len(word), _TOP_LENGTH_RANK)
        if is_identifier or is_proper_noun:
            rank_of[term] += _TOP_LENGTH_RANK
        spelling_of[term] = word if is_identifier else lower
    best = set(sorted(rank_of, key=rank_of.__getitem__, reverse=True)[:limit])
    return [spelling for term, spelling in spelling_of.items() if term in best]


def _may_be_status_code(word: str) -> bool:
    return word.isdigit() and len(word) == 3


def slug(text: str, limit: int = 48) -> str:
    """Gives a kebab-case ASCII name, cut at a word. It keeps a negation even when the cut would drop it."""
    text = normalize(text)
    words = re.findall("[a-z0-9]+", unaccented(text).lower())
    words = [word for word in words if word not in ("a", "an", "the")]
    if not words:
        return ""
    is_denied_in_japanese = not text.isascii() and re.search("ない|ません|禁止|不要|不可|避け", text)
    if is_denied_in_japanese and NEGATIONS.isdisjoint(words):
        words.insert(0, "not")  # the Japanese is dropped, and its negation would go with it
    kept = _words_that_fit(words, limit)
    if NEGATIONS.isdisjoint(kept) and not NEGATIONS.isdisjoint(words):
        kept = _ending_with_negation(words, limit)
    if len(kept) < len(words):
        while len(kept) > 1 and kept[-1] in STOP_WORDS and kept[-1] not in NEGATIONS:
            kept.pop()
    return "-".join(kept) or words[0][:limit]


def _ending_with_negation(words: list[str], limit: int) -> list[str]:
    """Cuts the words early enough to end with the first negation and the word after it."""
    position = next(position for position, word in enumerate(words) if word in NEGATIONS)
    ending = _words_that_fit(words[position : position + 2], limit // 2)
    room = limit - len("-".join(ending)) - 1
    return _words_that_fit(words, room) + ending


def _words_that_fit(words: list[str], limit: int) -> list[str]:
    length = -1  # The first word has no hyphen before it.
    for count, word in enumerate(words):
        length += len(word) + 1
        if length > limit:
            return words[:count]
    return words[:]


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    return "".join(char for char in unicodedata.normalize("NFD", text) if not unicodedata.combining(char))


def _keyword_candidates(text: str) -> list[str]:
    if "://" in text:
        text = re.sub(r"https?://\S+", " ", text)
    if text.isascii():
        return _dotted_name().findall(text)
    return [word for word in _any_word().findall(text) if not is_hiragana(word)]


def _cjk_terms(word: str) -> tuple[str, ...]:
    if is_hiragana(word):
        return ()  # particles and inflection
    if is_katakana(word):
        return tuple(character_pairs(word.rstrip("ー") or word))  # サーバ and サーバー are one word
    return (*word, *character_pairs(word)) if len(word) > 1 else (word,)


# Compiled on first use: the CJK ranges cost milliseconds, which a hook would pay on every start.
@cache
def _ascii_word() -> re.Pattern[str]:
    return re.compile(r"\w+", re.ASCII)


@cache
def _any_word() -> re.Pattern[str]:
    scripts = (_KANJI, _KATAKANA, _HIRAGANA, _HANGUL)
    return re.compile("|".join(f"[{script}]+" for script in scripts) + f"|[^\\W{''.join(scripts)}]+")


@cache
def _identifier_part() -> re.Pattern[str]:
    return re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")


@cache
def _dotted_name() -> re.Pattern[str]:
    return re.compile(r"_{0,2}[A-Za-z0-9]\w*(?:[.-]\w\w+)*", re.ASCII)
