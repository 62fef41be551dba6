"""A lesson's id. This is a stored format: pages hold these ids, so the rules here never change."""

import re
import unicodedata

ID_PATTERN = "k[0-9a-f]{12}"
CUT = "\\"  # Ends one line and starts the next, where a word is too long for either.

_CJK = "\u3000-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff00-\uffef"
_LAST_SOURCE_OPENING = r"(?is)(.*)[(（] ?source ?[:：]"


def lesson_id(kind: str, text: str) -> str:
    return id_of_key(kind, lesson_key(text))


def id_of_key(kind: str, key: str) -> str:
    import hashlib

    return "k" + hashlib.sha256(f"{kind}\n{key}".encode()).hexdigest()[:12]


def lesson_key(text: str) -> str:
    """Gives the text without what rewrapping, a forge or a tidy colleague might change."""
    key = " ".join(unicodedata.normalize("NFKC", text).split())
    previous = None
    while key != previous:
        previous = key
        key, _ = split_source(key)
        key = _without_pull_number(key).rstrip(" .。")
    key = without_spaces_in_cjk(key)
    return key[:1].lower() + key[1:]


def split_source(text: str) -> tuple[str, str | None]:
    """Splits `text (source: ...)` into the text and what the suffix says."""
    if "source" not in text.lower():
        return text, None
    body = _without_pull_number(text.rstrip(" .。")).rstrip()
    if not body.endswith((")", "）")):
        return text, None
    opening = re.match(_LAST_SOURCE_OPENING, body)
    if not opening:
        return text, None
    source = body[opening.end() : -1].strip()
    is_citation = source.startswith(("http://", "https://"))
    if is_citation or _closes_early(source):
        return text, None
    return opening[1].rstrip(), source


def _closes_early(source: str) -> bool:
    if ")" not in source and "）" not in source:
        return False
    outside_parentheses = re.sub(r"[(（][^()（）]*[)）]", "", source)
    return ")" in outside_parentheses or "）" in outside_parentheses


def _without_pull_number(text: str) -> str:
    if not text.endswith(")"):
        return text
    before, opening, number = text[:-1].rpartition("(#")
    return before if opening and len(number) <= 9 and number.isdecimal() else text


def without_spaces_in_cjk(text: str) -> str:
    return text if text.isascii() else re.sub(f"(?<=[{_CJK}]) (?=[{_CJK}])", "", text)


def join_lines(first: str, second: str) -> str:
    """Joins two lines of a lesson, with no space where a word was cut or wrapped at its hyphen."""
    if first.endswith(CUT) and second.startswith(CUT):
        return first.removesuffix(CUT) + second.removeprefix(CUT)
    if first.endswith("-") and first[-2:-1].isalnum() and re.match(r"(?!(?:and|or|to)\b)[^\W_]", second):
        return first + second
    return join_wrapped(first, second)


def join_wrapped(first: str, second: str) -> str:
    """Joins two lines of one sentence. Japanese wraps with no space."""
    return first[:-1] + without_spaces_in_cjk(f"{first[-1:]} {second[:1]}") + second[1:]
