"""Takes out of a page's Markdown what the site shows elsewhere on the screen: its title, metadata and sources."""

from collections.abc import Collection
from typing import Any

from gitkb.store.pages import TABLE_ROWS, metadata_table
from gitkb.text.markdown import heading_level, unfenced_lines

_BODY_TEXT = 7  # A level below that of every heading.


def split_off_metadata(body: str) -> tuple[str, dict[str, Any]]:
    """Gives the body without the table under `## Metadata`, and that table. One with rows of somebody's own stays."""
    lines = body.split("\n")
    rows = _metadata_rows(body)
    table = metadata_table("\n".join(rows.values())).meta
    data_rows = list(rows.values())[2:]  # Below the header and its rule.
    labels = [row.split("|")[1].strip(" *`").lower() for row in data_rows]
    if not table or not all(label in TABLE_ROWS for label in labels):
        return body, {}
    rest = [line for number, line in enumerate(lines) if number not in rows]
    return "\n".join(rest), dict(table)


def _metadata_rows(body: str) -> dict[int, str]:
    """Gives the table rows under `## Metadata`, by line number."""
    rows = {}
    inside = False
    for number, line in unfenced_lines(body):
        if line.startswith("#"):
            inside = line.strip().lower() == "## metadata"
        elif inside and line.startswith("|"):
            rows[number] = line
    return rows


def trimmed(body: str, repeats: Collection[str] = ()) -> str:
    """Drops the title, the lines among `repeats`, and the headings that then have nothing under them."""
    lines = body.strip("\n").split("\n")
    dropped = {0} if lines[0].startswith("# ") else set()
    unfenced = dict(unfenced_lines("\n".join(lines)))
    next_level = 1  # Of the nearest line below that stays. The end of the page closes every section.
    for number in reversed(range(len(lines))):
        if number not in unfenced:
            next_level = _BODY_TEXT
            continue
        line = unfenced[number]
        level = heading_level(line) or _BODY_TEXT
        is_empty_section = level < _BODY_TEXT and next_level <= level
        if line in repeats or is_empty_section:
            dropped.add(number)
        elif line.strip():
            next_level = level
    return "\n".join(line for number, line in enumerate(lines) if number not in dropped).strip("\n")
