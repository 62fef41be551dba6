"""Folds the long lines of the messages that gitkb writes, so that a linter passes them and a forge leaves them be."""

from gitkb.lessons.model import Mention
from gitkb.lessons.syntax.extents import FORGE_WIDTH, may_start_something
from gitkb.lessons.syntax.tags import trailer_line
from gitkb.text.keys import CUT, join_lines

MAX_LINE_WIDTH = 100  # commitlint's conventional limit. A word that fits it, such as a URL, stays whole.
_INDENT = " "
_LOOKAHEAD = 200  # Enough of the next line to tell what it starts with.


def folded_trailer(mention: Mention) -> str:
    """Writes the lesson as a trailer of short lines, which reads back with the same text and id."""
    line = trailer_line(mention)
    return fold(line, keep=line.index("] ") + 3)


def fold(line: str, keep: int = 1) -> str:
    """Indents each further line, as git folds a trailer. The first `keep` characters stay together."""
    lines = []
    indent = ""
    while _width(indent + line) > FORGE_WIDTH:
        first, line = _split(line, keep, len(indent))
        lines.append(indent + first)
        indent = _INDENT
        keep = 2 if line.startswith(CUT) else 1
    if line:
        lines.append(indent + line)
    return "\n".join(lines)


def _split(line: str, keep: int, indent: int) -> tuple[str, str]:
    """Breaks at the last place that fits, else at the first within the limit, else in the middle of the word."""
    fitting = max(_characters_within(line, FORGE_WIDTH - indent), keep + 1)
    allowed = _characters_within(line, MAX_LINE_WIDTH - indent)
    for position in [*range(fitting, keep - 1, -1), *range(fitting + 1, allowed + 1)]:
        first, rest = line[:position], line[position:].removeprefix(" ")
        if not rest or _is_safe_break(first, rest[:_LOOKAHEAD], line):
            return first, rest
    return line[: fitting - 1] + CUT, CUT + line[fitting - 1 :]


def _is_safe_break(first: str, following: str, line: str) -> bool:
    """Tells whether the parser would join the two again as they were. Japanese needs no space to break at."""
    if first.endswith((" ", "-", CUT)) or following.startswith((" ", "、", "。", "）", "」")):
        return False
    return line.startswith(join_lines(first, following)) and not may_start_something(following)


def _characters_within(line: str, width: int) -> int:
    count = min(len(line), width)
    while _width(line[:count]) > width:
        count -= 1
    return count


def _width(text: str) -> int:
    """Counts as JavaScript does, to which an emoji is two characters."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
