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
_MAX_KEYWORD = 40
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
    """The words in order, in their own case. Identifiers stay whole; Japanese is cut where the script changes."""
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


def ngrams(run: str, size: int = 2) -> list[str]:
    """Overlapping slices of a run of characters, or the run itself when it is too short."""
    return [run[start : start + size] for start in range(len(run) - size + 1)] or [run]


def stem(word: str) -> str:
    """Strips inflection from a lower-case word, so `retry`, `retries` and `retried` meet. Never merges derivations."""
    if len(word) < 4 or not word.isalpha():
        return word
    if word.endswith("s") and not word.endswith(("ss", "us", "sis")):
        word = word[:-1]
    for suffix in ("ing", "ed"):
        base = word.removesuffix(suffix)
        if base != word and len(base) > 2 and not word.endswith("eed") and not set(base).isdisjoint("aeiouy"):
            word = base
            break
    if len(word) > 3 and (word[-1] == "e" or word[-1] == word[-2] != "s"):
        word = word[:-1]
    return word[:-1] + "i" if len(word) > 2 and word[-1] == "y" else word


def terms(text: str) -> list[str]:
    """What a text is about, in order and with repeats: no stop words, no particles."""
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
    """The most telling words of a text, readable and in the order they appear."""
    found: dict[str, tuple[int, str]] = {}
    for position, word in enumerate(_keyword_candidates(normalize(text))):
        lower = word.casefold()
        if lower in STOP_WORDS or lower in VAGUE_WORDS or not 1 < len(word) <= _MAX_KEYWORD:
            continue
        if word[0].isdigit() and not (word.isdigit() and len(word) == 3):  # three digits are often a status code
            continue
        is_name = not word[1:].islower() or not word.isalpha()
        rank = min(len(word), 8) + 8 * (is_name or (position > 0 and word[0].isupper()))
        found.setdefault(stem(lower), (rank, word if is_name else lower))
    best = set(sorted(found, key=lambda key: -found[key][0])[:limit])
    return [word for key, (_, word) in found.items() if key in best]


def slug(text: str, limit: int = 48) -> str:
    """A kebab-case ASCII name, cut at a word. It keeps a negation even when the cut would drop it."""
    text = normalize(text)
    words = [word for word in re.findall("[a-z0-9]+", unaccented(text).lower()) if word not in ("a", "an", "the")]
    if not words:
        return ""
    if not text.isascii() and re.search("ない|ません|禁止|不要|不可|避け", text) and NEGATIONS.isdisjoint(words):
        words.insert(0, "not")  # the Japanese is dropped, and its negation would go with it
    kept = _fit(words, limit)
    if len(kept) < len(words) and NEGATIONS.isdisjoint(kept):
        negation = next((i for i, word in enumerate(words) if word in NEGATIONS), None)
        if negation is not None:
            ending = _fit(words[negation : negation + 2], limit // 2)
            kept = _fit(words, limit - len("-".join(ending)) - 1) + ending
    if len(kept) < len(words):
        while len(kept) > 1 and kept[-1] in STOP_WORDS and kept[-1] not in NEGATIONS:
            kept.pop()
    return "-".join(kept) or words[0][:limit]


def _fit(words: list[str], limit: int) -> list[str]:
    length = -1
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
    text = re.sub(r"https?://\S+", " ", text) if "://" in text else text
    if text.isascii():
        return _dotted_name().findall(text)
    return [word for word in _any_word().findall(text) if not is_hiragana(word)]


def _cjk_terms(word: str) -> tuple[str, ...]:
    if is_hiragana(word):
        return ()  # particles and inflection
    if "ァ" <= word[0] <= "ー":
        return tuple(ngrams(word.rstrip("ー") or word))  # サーバ and サーバー are one word
    return (*word, *ngrams(word)) if len(word) > 1 else (word,)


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
