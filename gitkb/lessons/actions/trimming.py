"""Takes some lessons out of a page, and leaves the rest of it as it is."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from gitkb.lessons.actions.editing import FOLDED_HEADING, source_entries
from gitkb.lessons.pages.drafts import title_of
from gitkb.lessons.pages.rendering import statement_of
from gitkb.store import frontmatter
from gitkb.store.pages import Page, PageSource
from gitkb.text.markdown import inline, unfenced_lines

_EMPTY_LIST_OF_WORDINGS = "Also written as:\n\n\n"


def without_lessons(page: Page, data: bytes, ids: Collection[str]) -> bytes:
    """Edits the page's bytes. If its headline goes, the next wording takes that place."""
    kept = [source for source in page.sources if source.id not in ids]
    dropped = [source for source in page.sources if source.id in ids]
    kept_ids = [id_ for id_ in page.lessons if id_ not in ids]
    kept_entries = [entry for entry in source_entries(data) if _id_of(entry) not in ids]
    meta: dict[str, object] = {"lessons": kept_ids or None, "sources": kept_entries or None}

    deleted_lines = {_bullet(source) for source in dropped}
    replaced_lines = {}
    headlines = [source for source in dropped if title_of(source.text) == page.title]
    if kept and headlines:
        successor = kept[0]
        title = title_of(successor.text)
        meta["title"] = title
        replaced_lines[f"# {inline(page.title)}"] = f"# {inline(title)}"
        bold = f"**{inline(headlines[0].text)}**"
        replaced_lines[bold] = f"**{inline(successor.text)}**"
        if bold in page.body or not statement_of(successor.text, title):
            deleted_lines.add(_bullet(successor))

    dropped_commits = {source.commit for source in dropped} - {source.commit for source in kept}
    commit_bullets = tuple(f"- `{commit[:10]}` " for commit in dropped_commits if commit)
    lines = []
    for line in _without_folded_sections(page.body, dropped, kept).split("\n"):
        if line not in deleted_lines and not line.startswith(commit_bullets):
            lines.append(replaced_lines.get(line, line))
    body = "\n".join(lines).replace(_EMPTY_LIST_OF_WORDINGS, "")
    return frontmatter.edit(data, meta, body)


def _without_folded_sections(body: str, dropped: Sequence[PageSource], kept: Sequence[PageSource]) -> str:
    """Leaves out what was folded in from a page that held dropped wordings alone."""
    dropped_headings = tuple(f"{FOLDED_HEADING}{inline(title_of(source.text))}\n" for source in dropped)
    sections = []
    for section in _sections(body):
        if not section.startswith(dropped_headings) or _lists_any(section, kept):
            sections.append(section)
    return "\n".join(sections)


def _sections(body: str) -> Iterator[str]:
    """Cuts the body before each second-level heading."""
    lines = body.split("\n")
    headings = [number for number, line in unfenced_lines(body) if line.startswith("## ")]
    for start, end in pairwise([0, *headings, len(lines)]):
        if start < end:
            yield "\n".join(lines[start:end])


def _lists_any(section: str, sources: Sequence[PageSource]) -> bool:
    return any(f"{_bullet(source)}\n" in section for source in sources)


def _bullet(source: PageSource) -> str:
    return f"- {inline(source.text)}"


def _id_of(entry: object) -> str:
    return str(entry.get("id")).lower() if isinstance(entry, dict) else ""
