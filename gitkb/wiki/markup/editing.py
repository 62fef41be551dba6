"""Changes to one claim of a page, which leave the rest as it was.

Each takes a `Citation` of this very body. To change several, go from the last to the first.
"""

import re
from collections.abc import Sequence
from textwrap import indent

from gitkb.wiki.markup.claims import MARK, Citation, code_below

_HEADING = re.compile("(#{2,6}) ")


def with_mark(body: str, claim: Citation, mark: str) -> str:
    """Puts the mark between the claim and its citation, in place of any other. An empty one lifts it."""
    lines = body.split("\n")
    line = lines[claim.line]
    said = line[: claim.columns.citation].rstrip(" ")
    lines[claim.line] = MARK.sub("", said) + mark + line[len(said) :]
    return "\n".join(lines)


def without_claim(body: str, claim: Citation) -> str:
    """What the claim leaves empty goes with it: a table's row, the table, a heading."""
    lines = body.split("\n")
    before, after = _around(lines[claim.line], claim)
    is_row = before.startswith("|")
    has_other_cells = is_row and not _has_a_raw_cell(lines, claim) and _says_more(before + after)
    if "raw/" in before + after or has_other_cells:
        is_first_in_cell = not before.endswith("<br>")
        after = after.removeprefix("<br>") if is_first_in_cell else after
        lines[claim.line] = before.removesuffix("<br>") + after
        return "\n".join(lines)
    start = claim.line - 2 if is_row and _is_only_row(lines, claim.line) else claim.line
    del lines[start : code_below(lines, claim.line).stop]
    leaves_a_gap = 0 < start < len(lines) and not lines[start - 1] and not lines[start]
    if leaves_a_gap:
        del lines[start]
    _drop_bare_headings(lines, start)
    return "\n".join(lines)


def with_claim_replaced(body: str, old: Citation, statement: str, citation: str, raw: str, code: str) -> str:
    """Takes the `citation` as a line of text has it, and the bare `raw` for a table that has a column of them."""
    lines = body.split("\n")
    before, after = _around(lines[old.line], old)
    if before.startswith("|"):
        source = f" | {raw} " if _has_a_raw_cell(lines, old) else citation
        lines[old.line] = before + statement.replace("|", r"\|") + source + after
    else:
        lines[old.line : code_below(lines, old.line).stop] = [before + statement + citation + after, *below(code)]
    return "\n".join(lines)


def below(code: str) -> Sequence[str]:
    """Gives the lines of a fenced block as they stand under a claim."""
    return indent(code, "  ").split("\n") if code else []


def _around(line: str, claim: Citation) -> tuple[str, str]:
    return line[: claim.columns.start], line[claim.columns.end :]


def _has_a_raw_cell(lines: list[str], claim: Citation) -> bool:
    return lines[claim.line][claim.columns.citation] == "|"


def _says_more(row: str) -> bool:
    """Tells whether a row holds anything but its label."""
    _, _, cells = row.replace(r"\|", "").removeprefix("|").partition("|")
    return bool(cells.strip("| "))


def _is_only_row(lines: list[str], number: int) -> bool:
    follows_header = number >= 2 and lines[number - 1].startswith("|") and not lines[number - 1].strip("|-: ")
    return follows_header and not "".join(lines[number + 1 : number + 2]).startswith("|")


def _drop_bare_headings(lines: list[str], gap: int) -> None:
    """Removes the heading above line `gap` if nothing is left under it, and likewise those that held that one."""
    end = next((number for number in range(gap, len(lines)) if lines[number]), len(lines))
    next_level = _level(lines[end]) if end < len(lines) else 2
    start, inner_level = end, 7
    for number in reversed(range(gap)):
        if not lines[number]:
            continue
        level = _level(lines[number])
        if not 2 <= next_level <= level < inner_level:
            break
        start, inner_level = number, level
    del lines[start:end]


def _level(line: str) -> int:
    """Gives 0 for a line that is no heading."""
    heading = _HEADING.match(line)
    return len(heading[1]) if heading else 0
