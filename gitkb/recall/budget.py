"""Counts tokens without a tokenizer, on the high side."""

import math


def estimate_tokens(text: str) -> int:
    """English takes about four characters for a token, code and hashes fewer, and Japanese one."""
    plain = len(text.encode("ascii", "ignore"))
    return math.ceil(plain / 3.5) + len(text) - plain
