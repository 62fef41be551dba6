"""Takes out of a page's Markdown what the site shows elsewhere on the screen: its title, metadata and sources."""

from collections.abc import Collection
from typing import Any

from gitkb.store.pages import TABLE_ROWS, metadata_table
from gitkb.text.markdown import unfenced_lines


def lift_metadata(body: str) -> tuple[str, dict[str, Any]]:
    """The body without the table under `## Metadata`, and that table. One with rows of somebody's own stays."""
    lines = body.split("\n")
    rows: list[int] = []
    inside = False
    for number, line in unfenced_lines(body):
        if line.startswith("#"):
            inside = line.strip().lower() == "## metadata"
        elif inside and line.startswith("|"):
            rows.append(number)
    labels = [lines[number].split("|")[1].strip(" *`").lower() for number in rows[2:]]
    table = metadata_table("\n".join(lines[number] for number in rows)).meta
    if not table or not all(label in TABLE_ROWS for label in labels):
        return body, {}
    lifted = set(rows)
    return "\n".join(line for number, line in enumerate(lines) if number not in lifted), dict(table)


def trimmed(body: str, repeats: Collection[str] = ()) -> str:
    """Without the title, the lines among `repeats`, and the headings that then have nothing under them."""
    lines = body.strip("\n").split("\n")
    dropped = {0} if lines[0].startswith("# ") else set()
    prose = dict(unfenced_lines("\n".join(lines)))
    following = 1  # The level of the next heading, or 7 where text comes first.
    for number in reversed(range(len(lines))):
        line = prose.get(number, "code")
        level = len(marks) if (marks := line.partition(" ")[0]) and not marks.strip("#") else 7
        if line in repeats or (level < 7 and following <= level):
            dropped.add(number)
        elif line.strip():
            following = level
    return "\n".join(line for number, line in enumerate(lines) if number not in dropped).strip("\n")
