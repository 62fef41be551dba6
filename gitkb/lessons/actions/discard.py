"""Retires lessons for good. A discard file keeps the text, since a line added to the buffer by hand is in no commit."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from gitkb.errors import GitkbError
from gitkb.lessons.actions.editing import FOLDED_HEADING, page_bytes, pages_linking_to, source_entries
from gitkb.lessons.actions.refresh import refresh_buffer
from gitkb.lessons.pages.drafts import title_of
from gitkb.lessons.state.catalog import discards, load_pages
from gitkb.lessons.state.pending import pending, resolve_id
from gitkb.store import frontmatter
from gitkb.store.config import DISCARDS_DIR
from gitkb.store.pages import Page, stem_of
from gitkb.store.project import Project
from gitkb.store.transaction import Transaction, transaction
from gitkb.text.markdown import inline, prose, unfenced_lines
from gitkb.text.plain import counted, one_line
from gitkb.text.secrets import redact


@dataclass(frozen=True)
class Discarded:
    discarded: list[str]
    removed: list[str]
    edited: list[str]
    commit: str | None = None


def discard(project: Project, names: Sequence[str], reason: str | None = None) -> Discarded:
    """A name is a lesson's id, or a page's stem or path for all that the page holds."""
    with transaction(project.repo, "discard") as changes:
        pages, gone = load_pages(project), discards(project)
        lessons = {id_: (mentions[0].type, mentions[0].text) for id_, mentions in pending(project).items()}
        for page in pages:
            texts = {source.id: source.text for source in page.sources}
            lessons |= {id_: (page.type, texts.get(id_) or page.title) for id_ in _ids_of(page)}
        ids = list(dict.fromkeys(id_ for name in names for id_ in _ids_named(name, pages, {*lessons, *gone})))
        holding = [page for page in pages if not set(_ids_of(page)).isdisjoint(ids)]
        emptied = [page for page in holding if all(id_ in ids or id_ in gone for id_ in _ids_of(page))]
        named = {_stem_in(name) for name in names}
        removed = [page.path for page in emptied if page.stem.lower() in named or not _was_written_by_hand(page)]
        new = [id_ for id_ in ids if id_ not in gone]
        if not new and not holding:
            return Discarded([], [], [])
        for id_ in new:
            write_discard(changes, id_, *lessons[id_], reason)
        for page in holding:
            if page.path in removed:
                changes.delete(page.path)
            else:
                changes.write(page.path, _without(project, page, ids))
        for page in pages_linking_to(pages, removed):
            project.reporter.warn(f"{page.path} links to a page that is being removed; take the link out")
        fields = {"lessons": counted(len(ids), "lesson"), "count": len(ids)}
        subject = project.config.subject("discard", "docs(knowledge): discard {lessons}", **fields)
        commit = changes.commit("\n".join([subject, "", *(f"- {id_}" for id_ in ids)]))
        refresh_buffer(project)
    return Discarded(ids, removed, [page.path for page in holding if page.path not in removed], commit)


def write_discard(changes: Transaction, id_: str, kind: str, text: str, reason: str | None = None) -> None:
    """No date and no name, so two branches that discard one lesson write the same file."""
    meta = {"id": id_, "type": kind, "reason": redact(one_line(reason or "")) or None}
    changes.write(f"{DISCARDS_DIR}/{id_}.md", frontmatter.render(meta, f"{prose(redact(text))}\n"))


def refuse_discarded(project: Project, id_: str) -> None:
    if id_ in discards(project):
        raise GitkbError("that lesson was discarded", hint=f"to bring it back, delete {DISCARDS_DIR}/{id_}.md")


def _ids_of(page: Page) -> list[str]:
    return page.lessons or [page.stem.lower()]


def _was_written_by_hand(page: Page) -> bool:
    """Whether it holds lessons only because their pages were folded into it."""
    own, heading, _ = page.body.partition(FOLDED_HEADING)
    return bool(heading and page.sources) and not any(inline(text) in own for text in page.wordings)


def _stem_in(name: str) -> str:
    return (stem_of(name) if name.lower().endswith(".md") else name).lower()


def _ids_named(name: str, pages: Sequence[Page], ids: Collection[str]) -> list[str]:
    page = next((page for page in pages if page.stem.lower() == _stem_in(name)), None)
    return _ids_of(page) if page else [resolve_id(name, ids, "lesson or page")]


def _without(project: Project, page: Page, ids: Collection[str]) -> bytes:
    """The page without some of its wordings. If its headline goes, the next wording takes that place."""
    original = page_bytes(project, page)
    kept = [source for source in page.sources if source.id not in ids]
    dropped = [source.text for source in page.sources if source.id in ids]
    swaps = {f"- {inline(text)}": "" for text in dropped}
    changes: dict[str, object] = {"lessons": [id_ for id_ in page.lessons if id_ not in ids] or None}
    changes["sources"] = [entry for entry in source_entries(original) if _id_in(entry) not in ids] or None
    if kept and (headline := next((text for text in dropped if title_of(text) == page.title), None)):
        changes["title"] = title = title_of(kept[0].text)
        swaps |= {f"# {inline(page.title)}": f"# {inline(title)}", f"- {inline(kept[0].text)}": ""}
        swaps[f"**{inline(headline)}**"] = f"**{inline(kept[0].text)}**"
    commits = {source.commit for source in page.sources} - {source.commit for source in kept}
    origins = tuple(f"- `{commit[:10]}` " for commit in commits if commit)
    lines = _without_folded(page.body, dropped, [source.text for source in kept]).split("\n")
    body = "\n".join(swaps.get(line, line) for line in lines if swaps.get(line) != "" and not line.startswith(origins))
    return frontmatter.edit(original, changes, body.replace("Also written as:\n\n\n", ""))


def _without_folded(body: str, dropped: Sequence[str], kept: Sequence[str]) -> str:
    """Leaves out what was folded in from a page that held dropped wordings alone."""
    headings = tuple(f"{FOLDED_HEADING}{inline(title_of(text))}\n" for text in dropped)
    lines = body.split("\n")
    starts = [number for number, line in unfenced_lines(body) if line.startswith("## ")]
    sections = ("\n".join(lines[start:end]) for start, end in pairwise([0, *starts, len(lines)]) if start < end)
    return "\n".join(
        section
        for section in sections
        if not section.startswith(headings) or any(f"- {inline(text)}\n" in section for text in kept)
    )


def _id_in(entry: object) -> str:
    return str(entry.get("id")).lower() if isinstance(entry, dict) else ""
