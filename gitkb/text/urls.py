"""Finds the URLs in running text."""

import re

_ASCII = r"[!#-'*-;=?-Z^_a-~]"  # All that is visible, apart from "<>\` and brackets.
_SPACED_LETTER = r"[\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u052f]"  # Accented Latin, Greek and Cyrillic.
# Japanese puts no space after a URL. So a word is part of one only where a name can start, as in `wiki/冪等` or
# `wiki/C言語`, and only if it does not open with a particle. No word holds を.
_WORD_START = r"(?:(?<=[/=#_+:-])(?![にのはがでとへ]|から)|(?<=[A-Z])(?![ぁ-ゖ]))"
_UNSPACED_WORD = rf"{_WORD_START}[^\W\x00-\x7fを](?:[^\Wを]|・)*+"
_PARENTHESES = r"(?a:\([\w.,%-]{1,100}\))|(?<=_)\([\w.,%-]{1,100}\)"  # `Git_(software)`
_BRACKETS = r"(?<=//)\[[0-9A-Fa-f:.]{2,45}\]|\[\w{0,100}\](?=[=\[])"  # An IPv6 host, or `?tags[]=git`.
_PIECE = "|".join([_ASCII, _SPACED_LETTER, _UNSPACED_WORD, _PARENTHESES, _BRACKETS])
_URL_AND_PUNCTUATION = rf"https?://(?:{_PIECE})+"

URL_PATTERN = rf"{_URL_AND_PUNCTUATION}(?<![.,;:!?'*])"
"""Matches a URL without the punctuation of the sentence around it."""


def find_urls(text: str) -> list[str]:
    """Returns each URL once, in order."""
    if "://" not in text:
        return []
    return list(dict.fromkeys(re.findall(URL_PATTERN, text)))


def without_urls(text: str) -> str:
    if "://" not in text:
        return text
    return re.sub(_URL_AND_PUNCTUATION, " ", text)
