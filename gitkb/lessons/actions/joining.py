"""Joins two pages. Whatever the second says that the first does not is added at the first's end."""

import json
import re
from collections.abc import Iterator
from typing import Any

from gitkb.lessons.actions.editing import FOLDED_HEADING, as_front_matter, source_entries
from gitkb.store import frontmatter
from gitkb.store.pages import TABLE_ROWS, Page, guards_in, listed
from gitkb.text.file_style import saved_like
from gitkb.text.formatters import YAML_MARK, unshielded
from gitkb.text.markdown import cell, fenced_numbers, heading_level, inline
from gitkb.text.plain import decode

_DEEPEST_LEVEL = 6


def join_pages(first: Page, data: bytes, other: Page, other_data: bytes) -> bytes:
    """Adds `other` to `data`, which is the first page with whatever was joined to it before."""
    document = frontmatter.parse(decode(data, "surrogateescape"))
    changes = _joined_lists(first, document.meta or {}, other)
    # A source counts as a lesson of its page's type, so one of another type is kept as text alone.
    if other.type == first.type:
        changes |= _joined_sources(data, other_data)

    body = unshielded(document.body)
    additions = [*_new_metadata(first, other, body), *_new_comments(other_data, data), *_new_blocks(other, body)]
    if additions or inline(other.title) not in body:
        heading = FOLDED_HEADING + inline(other.title)
        body = "\n\n".join([body.rstrip("\n"), heading, *additions]) + "\n"

    if document.meta is not None:
        return frontmatter.edit(data, changes, body)
    needs_front_matter = any(key != "keywords" for key in changes)
    if needs_front_matter:
        return frontmatter.edit(data, as_front_matter(first) | changes, body)
    return saved_like(data, body)


def _joined_lists(first: Page, meta: dict[str, Any], other: Page) -> dict[str, Any]:
    """Gives each list of the front matter that the other page adds to."""
    changes = {}
    for key in ("lessons", "keywords", "paths"):
        ours = listed(meta.get(key)) or getattr(first, key)
        theirs = getattr(other, key)
        if not set(theirs).issubset(ours):
            changes[key] = list(dict.fromkeys([*ours, *theirs]))
    guards = list(dict.fromkeys([*guards_in(meta.get("guards")), *other.guards]))
    if other.guards and guards != meta.get("guards"):
        changes["guards"] = guards
    return changes


def _joined_sources(data: bytes, other_data: bytes) -> dict[str, Any]:
    ours = source_entries(data)
    added = [entry for entry in source_entries(other_data) if entry not in ours]
    return {"sources": ours + added} if added else {}


def _new_metadata(first: Page, other: Page, body: str) -> Iterator[str]:
    """Lists the other page's differing values, and the wordings that only its front matter has."""
    ours = {"type": first.type, "category": first.category, **first.details}
    theirs = {"type": other.type, "category": other.category, **other.details}
    lines = []
    for key, value in theirs.items():
        if value and value != ours.get(key):
            label = key.replace("_", " ").capitalize()
            lines.append(f"- {inline(label)}: {inline(_as_text(value))}")

    visible_text = body + other.body + other.title
    for wording in map(inline, other.wordings):
        if wording.rstrip(".。") not in visible_text:
            lines.append(f"- {wording}")
    if lines:
        yield "\n".join(lines)


def _new_comments(other_data: bytes, data: bytes) -> Iterator[str]:
    """Turns the comments in the other page's front matter into HTML ones, so that they stay out of sight."""
    ours = decode(data)
    theirs = decode(other_data)
    header_length = frontmatter.parse(theirs).body_line - 1
    for line in theirs.split("\n")[:header_length]:
        comment = re.search(r"(?:^\s*#|\s# ).*", line)
        if comment and comment[0] not in ours and comment[0] != YAML_MARK:
            text = line.strip().removeprefix("#").strip()
            yield f"<!-- {text.replace('--', '- -')} -->"


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    return json.dumps(value, ensure_ascii=False)


def _new_blocks(other: Page, body: str) -> Iterator[str]:
    """Yields the other page's blocks that `body` lacks, each under its own headings, one level down."""
    known = {*_blocks(body), f"# {inline(other.title)}"}
    held_headings: list[str] = []  # Known ones, repeated only if something new follows under them.
    for block in _blocks(other.body):
        level = heading_level(block)
        if level:
            held_headings = [heading for heading in held_headings if heading_level(heading) < level]
        if block not in known and not _repeats_front_matter(block, other):
            yield from map(_demoted, [*held_headings, block])
            held_headings = []
        elif level > 1:
            held_headings.append(block)


def _demoted(block: str) -> str:
    return f"#{block}" if 0 < heading_level(block) < _DEEPEST_LEVEL else block


def _repeats_front_matter(block: str, page: Page) -> bool:
    """Tells whether this is the metadata table as flush wrote it. What that says is folded from the front matter."""
    lines = block.lower().split("\n")
    if not page.lessons or lines[0] != "| field | value |":
        return False
    meta = {"category": page.category, "keywords": page.keywords, **page.details}
    flushed_rows = set()
    for label, key in TABLE_ROWS.items():
        value = cell(_as_text(meta.get(key)))
        flushed_rows.add(f"| {label} | {value} |".lower())
    return flushed_rows.issuperset(lines[2:])


def _blocks(body: str) -> list[str]:
    """Cuts the body into headings, paragraphs, and whole fenced blocks and comments."""
    lines = body.split("\n")
    fenced = fenced_numbers(lines)
    blocks = []
    paragraph: list[str] = []
    in_comment = False
    for number, line in enumerate(lines):
        if line.startswith("<!--") and number not in fenced:
            in_comment = True
        is_text = line.strip() and not heading_level(line)
        if is_text or in_comment or number in fenced:
            paragraph.append(line)
        else:
            blocks += ["\n".join(paragraph), line.strip()]
            paragraph = []
        if "-->" in line:
            in_comment = False
    blocks.append("\n".join(paragraph).rstrip("\n"))
    return [block for block in blocks if block]
