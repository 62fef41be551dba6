"""Changes to one claim of a page, which leave the rest as it was.

Each takes a `Citation` of this very body. To change several, go from the last to the first.
"""

from collections.abc import Sequence
from textwrap import indent

from gitkb.wiki.markup.claims import MARK, Citation, code_below


def with_mark(body: str, claim: Citation, mark: str) -> str:
    """Puts the mark between the claim and its citation, in place of any other. An empty one lifts it."""
    lines = body.split("\n")
    line = lines[claim.line]
    said = line[: claim.columns.citation].rstrip(" ")
    lines[claim.line] = MARK.sub("", said) + mark + line[len(said) :]
    return "\n".join(lines)


def without_claim(body: str, claim: Citation) -> str:
    lines = body.split("\n")
    before, after = _around(lines[claim.line], claim)
    shares_its_line = "raw/" in before + after or (before.startswith("|") and not _has_a_raw_cell(lines, claim))
    if shares_its_line:
        is_first_in_cell = not before.endswith("<br>")
        after = after.removeprefix("<br>") if is_first_in_cell else after
        lines[claim.line] = before.removesuffix("<br>") + after
        return "\n".join(lines)
    del lines[claim.line : code_below(lines, claim.line).stop]
    leaves_a_gap = 0 < claim.line < len(lines) and not lines[claim.line - 1] and not lines[claim.line]
    if leaves_a_gap:
        del lines[claim.line]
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
