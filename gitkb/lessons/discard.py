"""Retires lessons for good. A discard file keeps the text, since a line added to the buffer by hand is in no commit."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from gitkb.errors import GitkbError
from gitkb.lessons.catalog import discards, load_pages
from gitkb.lessons.editing import page_bytes, pages_linking_to, source_entries
from gitkb.lessons.pending import pending, resolve_id
from gitkb.lessons.refresh import refresh_buffer
from gitkb.store import frontmatter
from gitkb.store.config import DISCARDS_DIR
from gitkb.store.pages import Page, stem_of
from gitkb.store.project import Project
from gitkb.store.transaction import Transaction, transaction
from gitkb.text.markdown import inline, prose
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
        removed = [page.path for page in holding if all(id_ in ids or id_ in gone for id_ in _ids_of(page))]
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
            project.reporter.warn(f"{page.path} refers to a page that is being removed")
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


def _ids_named(name: str, pages: Sequence[Page], ids: Collection[str]) -> list[str]:
    stem = (stem_of(name) if name.lower().endswith(".md") else name).lower()
    page = next((page for page in pages if page.stem.lower() == stem), None)
    return _ids_of(page) if page else [resolve_id(name, ids, "lesson or page")]


def _without(project: Project, page: Page, ids: Collection[str]) -> bytes:
    """The page without some of its wordings. If its headline goes, the next wording takes that place."""
    from gitkb.lessons.drafts import title_of

    original = page_bytes(project, page)
    kept = [source for source in page.sources if source.id not in ids]
    dropped = [source.text for source in page.sources if source.id in ids]
    swaps = {f"- {inline(text)}": "" for text in dropped}
    changes: dict[str, object] = {"lessons": [id_ for id_ in page.lessons if id_ not in ids]}
    changes["sources"] = [entry for entry in source_entries(original) if _id_in(entry) not in ids] or None
    if kept and (headline := next((text for text in dropped if title_of(text) == page.title), None)):
        changes["title"] = title = title_of(kept[0].text)
        swaps |= {f"# {inline(page.title)}": f"# {inline(title)}", f"- {inline(kept[0].text)}": ""}
        swaps[f"**{inline(headline)}**"] = f"**{inline(kept[0].text)}**"
    body = "\n".join(swaps.get(line, line) for line in page.body.split("\n") if swaps.get(line) != "")
    return frontmatter.edit(original, changes, body.replace("Also written as:\n\n\n", ""))


def _id_in(entry: object) -> str:
    return str(entry.get("id")).lower() if isinstance(entry, dict) else ""
