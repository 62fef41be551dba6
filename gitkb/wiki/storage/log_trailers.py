"""Carries the wiki's log in commit messages, in lines that are short enough for a linter."""

import re
import textwrap

LOG_TRAILER = "Wiki-Log: "
MAX_LINE_WIDTH = 100  # commitlint's conventional limit.
_WIDTH = 72
_LONGEST_WORD = MAX_LINE_WIDTH - len(LOG_TRAILER) - 1
_CUT = "\\\n \\"  # In the middle of a word, such as a long URL.
# A squash indents the messages that it gathers.
_FOLDED = re.compile(rf"^([ \t]*){LOG_TRAILER}(.+(?:\n\1 \S.*)*)", re.MULTILINE)


def log_trailer(line: str) -> str:
    """Indents each further line, as git folds a trailer."""
    rows = textwrap.wrap(line, _WIDTH - len(LOG_TRAILER), break_long_words=False, break_on_hyphens=False)
    cut_rows = [_CUT.join(textwrap.wrap(row, _LONGEST_WORD, break_on_hyphens=False)) for row in rows]
    return LOG_TRAILER + "\n ".join(cut_rows)


def logged_lines(messages: str) -> list[str]:
    lines = []
    for indent, folded in _FOLDED.findall(messages):
        unindented = folded.replace(f"\n{indent}", "\n")
        lines.append(" ".join(unindented.replace(_CUT, "").split()))
    return list(filter(None, lines))
