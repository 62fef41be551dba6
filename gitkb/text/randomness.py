"""Tells a generated value from a name, a path or a phrase, which are mostly made of words."""

import re

_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+"
_SIZES = frozenset("128 192 224 256 384 512 1024 1305 2048 4096 25519".split())  # As in an algorithm's name.
_MIN_RUN_LENGTH = 6
_LONG = 16
_MAX_SHARE_OF_WORDS = 0.55
_VOWELS_BY_CHANCE = 0.28  # A little over 6 in 26.


def is_generated(value: str) -> bool:
    """Tells whether the value changes between capitals, small letters and digits more often than a name would."""
    pieces = re.findall(_PIECE, " ".join(_wordless_runs(value)))
    return len(pieces) >= 5 and len(set(value)) >= 6


def has_long_random_token(text: str) -> bool:
    tokens = re.findall(rf"[^\s\"'`,]{{{_LONG},}}", text)
    return any(sum(map(len, _wordless_runs(token))) >= _LONG for token in tokens)


def _wordless_runs(value: str) -> list[str]:
    """Lists the runs of letters and digits that are neither words, nor a number, nor a short name like `strncmp`."""
    runs = []
    for run in re.findall(rf"[A-Za-z0-9]{{{_MIN_RUN_LENGTH},}}", value):
        pieces = re.findall(_PIECE, run)
        if run.isdigit() or len(set(run)) < 4 or (len(pieces) < 3 and len(run) < _LONG):
            continue
        in_words = sum(len(piece) for piece in pieces if _is_word(piece))
        is_choppy = len(run) >= _LONG and len(run) < 3 * len(pieces)  # Chance makes some short words too.
        if is_choppy or in_words < _MAX_SHARE_OF_WORDS * len(run):
            runs.append(run)
    return runs


def _is_word(piece: str) -> bool:
    if piece.isdigit():
        return piece in _SIZES
    consonant_runs = re.split("[aeiouy]", piece.lower())
    vowels = len(consonant_runs) - 1
    is_pronounceable = max(map(len, consonant_runs)) < 5 or vowels > _VOWELS_BY_CHANCE * len(piece)
    return len(piece) >= 3 and vowels > 0 and is_pronounceable
