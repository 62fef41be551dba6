"""Reads, writes and edits the front matter of Markdown files.

The work is done by python-frontmatter with our handlers. Each function imports them itself, because they cost two
Python starts, and a warm search or a hook loads this module without calling it.
"""

from collections.abc import Mapping
from typing import Any

from gitkb.store.frontmatter.document import Document, FrontMatterError
from gitkb.text.file_style import saved_like
from gitkb.text.formatters import is_shielded, shielded, shielded_yaml
from gitkb.text.plain import decode

__all__ = ["Document", "FrontMatterError", "edit", "parse", "parse_leniently", "render"]


def parse(text: str) -> Document:
    """Reads YAML front matter from text that `decode` gave. Top-level keys are lower-cased."""
    from gitkb.store.frontmatter import handlers

    return handlers.read(text, [handlers.YAML])


def parse_leniently(text: str, *, toml: bool = False) -> Document:
    """Forgives an unquoted `title: Part 1: Setup`, and takes a header that is beyond that for part of the body.

    With `toml` it also reads Hugo's `+++` header. That is for files which gitkb never edits.
    """
    from gitkb.store.frontmatter import handlers

    formats = [handlers.LENIENT_YAML, handlers.TOML] if toml else [handlers.LENIENT_YAML]
    try:
        return handlers.read(text, formats)
    except FrontMatterError:
        return Document(None, text)


def render(meta: Mapping[str, Any], body: str) -> str:
    """Gives the same bytes on every machine. Keys set to None are left out."""
    from gitkb.store.frontmatter import handlers

    text = handlers.write(meta, body)
    if is_shielded(body):
        return shielded_yaml(text.removesuffix(body)) + body
    return text


def edit(original: bytes, changes: Mapping[str, Any], body: str | None = None) -> bytes:
    """Sets keys (None removes one) and perhaps the body, keeping comments, key order, line ends and a BOM."""
    from gitkb.store.frontmatter.editing import with_changes

    text = decode(original, "surrogateescape")
    document = parse(text)
    if body is None:
        body = document.body
    elif is_shielded(document.body):
        body = "\n" + shielded(body)
    if document.meta is None:
        return saved_like(original, render(changes, body))
    header = text.removesuffix(document.body)
    header = with_changes(header, document.key_lines, changes)
    edited = (shielded_yaml(header) if is_shielded(body) else header) + body
    parse(edited)  # Refuses an edit that would leave the file unreadable.
    return saved_like(original, edited)
