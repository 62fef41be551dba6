"""Joins pages into the first. Whatever the others say that it does not is added at its end."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gitkb.errors import GitkbError
from gitkb.lessons.actions.editing import FOLDED_HEADING, page_bytes, pages_linking_to, source_entries
from gitkb.lessons.actions.refresh import refresh_buffer
from gitkb.lessons.pages.links import relinked
from gitkb.lessons.state.catalog import load_pages
from gitkb.lessons.syntax.names import find_named, only_match
from gitkb.store import frontmatter
from gitkb.store.files import size_label
from gitkb.store.mirror import MAX_PAGE_BYTES
from gitkb.store.pages import PHASES, SEVERITIES, TABLE_ROWS, Page, listed
from gitkb.store.project import Project
from gitkb.store.transaction import transaction
from gitkb.text.file_style import saved_like
from gitkb.text.markdown import cell, fenced_numbers, inline
from gitkb.text.plain import counted, decode

_HEADING = r"#{1,6} "


@dataclass(frozen=True)
class Folded:
    page: str
    removed: list[str]
    relinked: list[str]
    commit: str


def fold(project: Project, names: Sequence[str]) -> Folded:
    """A name is a page's path, its stem, or the id of a lesson that only it holds."""
    with transaction(project.repo, "fold") as changes:
        pages = load_pages(project)
        first, *others = {page.path: page for page in (_page_named(name, pages) for name in names)}.values()
        if not others:
            raise GitkbError("folding takes two different pages or more", hint="name the page to keep first")
        removed = [page.path for page in others]
        moves = dict.fromkeys(removed, first.path)
        data = _relinked(page_bytes(project, first), first.path, moves)
        for other in others:
            moved = other._replace(body=relinked(other.body, other.path, moves))
            data = _joined(first, data, moved, page_bytes(project, other))
            changes.delete(other.path)
        if len(data) > MAX_PAGE_BYTES:
            raise GitkbError(f"the joined page would be over the limit of {size_label(MAX_PAGE_BYTES)}")
        changes.write(first.path, data)
        linking = [page for page in pages_linking_to(pages, removed) if page.path != first.path]
        for page in linking:
            changes.write(page.path, _relinked(page_bytes(project, page), page.path, moves))
        fields = {"pages": counted(len(others), "page"), "count": len(others), "page": first.stem}
        subject = project.config.subject("fold", "docs(knowledge): fold {pages} into {page}", **fields)
        commit = changes.commit("\n".join([subject, "", *(f"- {path}" for path in removed)]))
        refresh_buffer(project)
    return Folded(first.path, removed, [page.path for page in linking], commit)


def _page_named(name: str, pages: Sequence[Page]) -> Page:
    by_path = {page.path: page for page in pages}
    ids = {id_ for page in pages for id_ in page.lessons}
    keys = {match.key for match in find_named(name, ids, by_path)}
    paths = [page.path for page in pages if page.path in keys or not keys.isdisjoint(page.lessons)]
    return by_path[only_match(name, paths, "page")]


def _joined(first: Page, data: bytes, other: Page, other_data: bytes) -> bytes:
    document = frontmatter.parse(decode(data, "surrogateescape"))
    meta = document.meta or {}
    changes: dict[str, Any] = {}
    for key, theirs in (("lessons", other.lessons), ("keywords", other.keywords), ("paths", other.paths)):
        ours = listed(meta.get(key)) or getattr(first, key)
        if not set(theirs) <= set(ours):
            changes[key] = list(dict.fromkeys([*ours, *theirs]))
    # A source counts as a lesson of its page's type, so one of another type is kept as text alone.
    entries = source_entries(data)
    if other.type == first.type and (new := [entry for entry in source_entries(other_data) if entry not in entries]):
        changes["sources"] = [*entries, *new]
    body = document.body
    additions = [*_new_metadata(first, other, body), *_new_comments(other_data, data), *_new_blocks(other, body)]
    if additions or inline(other.title) not in body:
        body = "\n\n".join([body.rstrip("\n"), FOLDED_HEADING + inline(other.title), *additions]) + "\n"
    if document.meta is not None:
        return frontmatter.edit(data, changes, body)
    if changes.keys() - {"keywords"}:
        return frontmatter.edit(data, _as_front_matter(first) | changes, body)
    return saved_like(data, body)


def _as_front_matter(page: Page) -> dict[str, Any]:
    """An SDD page keeps its metadata in a table, which nobody reads once the page has front matter."""
    details = {key: value for key, value in page.details.items() if value in (*PHASES, *SEVERITIES)}
    phases = [phase for phase in listed(page.details.get("phases")) if phase in PHASES]
    meta = {"type": page.type, "category": page.category, "title": page.title, "keywords": page.keywords or None}
    return meta | details | {"phases": phases or None}


def _new_metadata(first: Page, other: Page, body: str) -> Iterator[str]:
    ours = {"type": first.type, "category": first.category, **first.details}
    theirs = {"type": other.type, "category": other.category, **other.details}
    lines = [
        f"- {inline(key.replace('_', ' ').capitalize())}: {inline(_as_text(value))}"
        for key, value in theirs.items()
        if value and value != ours.get(key)
    ]
    lines += [f"- {inline(text)}" for text in other.wordings if inline(text) not in body + other.body + other.title]
    if lines:
        yield "\n".join(lines)


def _new_comments(other_data: bytes, data: bytes) -> Iterator[str]:
    """The comments in its front matter, which stay out of sight as they were."""
    text, ours = decode(other_data), decode(data)
    for line in text.split("\n")[: frontmatter.parse(text).body_line - 1]:
        if (comment := re.search(r"(?:^\s*#|\s# ).*", line)) and comment[0] not in ours:
            yield f"<!-- {line.strip().removeprefix('#').strip().replace('--', '- -')} -->"


def _as_text(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _new_blocks(other: Page, ours: str) -> Iterator[str]:
    """Its headings, paragraphs and code blocks that we lack, each under its own headings, one level down."""
    known = {*_blocks(ours), f"# {inline(other.title)}"}
    headings: list[str] = []
    for block in _blocks(other.body):
        is_heading = re.match(_HEADING, block)
        if is_heading:
            headings = [heading for heading in headings if heading.index(" ") < block.index(" ")]
        if block not in known and not _repeats_front_matter(block, other):
            yield from map(_demoted, headings)
            yield _demoted(block) if is_heading else block
            headings = []
        elif is_heading and not block.startswith("# "):
            headings.append(block)


def _demoted(heading: str) -> str:
    return heading if heading.startswith("######") else f"#{heading}"


def _repeats_front_matter(block: str, page: Page) -> bool:
    """Whether this is the metadata table as flush wrote it. What that says is folded from the front matter."""
    meta = {"category": page.category, "keywords": page.keywords, **page.details}
    written = {f"| {row} | {cell(_as_text(meta.get(key)))} |".lower() for row, key in TABLE_ROWS.items()}
    lines = block.lower().split("\n")
    return bool(page.lessons) and lines[0] == "| field | value |" and written.issuperset(lines[2:])


def _blocks(body: str) -> Iterator[str]:
    """Headings, paragraphs, and whole fenced blocks and comments."""
    lines = body.split("\n")
    fenced = fenced_numbers(lines)
    block: list[str] = []
    in_comment = False
    for number, line in enumerate(lines):
        if number in fenced or in_comment or (line.strip() and not re.match(_HEADING, line)):
            in_comment = (in_comment or (number not in fenced and line.startswith("<!--"))) and "-->" not in line
            block.append(line)
            continue
        yield from filter(None, ["\n".join(block), line.strip()])
        block = []
    yield from filter(None, ["\n".join(block).rstrip("\n")])


def _relinked(data: bytes, path: str, moves: Mapping[str, str]) -> bytes:
    text = decode(data, "surrogateescape")
    changed = relinked(text, path, moves)
    return data if changed == text else saved_like(data, changed)
