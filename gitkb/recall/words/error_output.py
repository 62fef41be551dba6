"""Picks out of a failed command's output what is worth looking up."""

import re

from gitkb.text.plain import printable, unix_lines

_TROUBLE = r"(?i)err|exception|fail|fatal|panic|denied|refused|cannot|not |unable|invalid|time.?out|エラー|失敗"
_MAX_OUTPUT = 200_000  # Characters, counted from the end.
_MAX_LINE = 400
_TROUBLED_LINES = 10  # From each end.
_CLOSING_LINES = 3


def error_lines(output: str) -> str:
    """Gives the lines that say what went wrong, without the paths in them."""
    text = printable(unix_lines(output[-_MAX_OUTPUT:]))
    lines = [line[:_MAX_LINE] for line in text.split("\n") if line.strip()]
    troubled = [line for line in lines if re.search(_TROUBLE, line)]
    chosen = [*troubled[:_TROUBLED_LINES], *troubled[-_TROUBLED_LINES:], *lines[-_CLOSING_LINES:]]
    return "\n".join(_without_paths(line) for line in dict.fromkeys(chosen))


def _without_paths(line: str) -> str:
    return " ".join(word for word in line.split() if word.count("/") < 2)
