"""Lists everything, and shows one thing."""

from typing import TYPE_CHECKING

from gitkb.lessons.state.former_ids import current_name
from gitkb.lessons.state.retired import refuse_retired
from gitkb.lessons.syntax.names import find_named, resolve_name
from gitkb.recall.doubts.labels import with_doubts
from gitkb.recall.hits import Shown, as_hit
from gitkb.recall.index import Index
from gitkb.recall.model import BACKGROUND, DOCUMENT, Entry, Found
from gitkb.recall.opening import open_index
from gitkb.recall.selection import checked_category, checked_type, each_once
from gitkb.store.cache import uses_cache
from gitkb.store.project import Project
from gitkb.text.formatters import unshielded
from gitkb.text.plain import decode, printable
from gitkb.text.secrets import redact

if TYPE_CHECKING:
    from gitkb.store.libraries import Library


@uses_cache
def all_entries(project: Project, *, kind: str | None = None, category: str | None = None) -> list[Found]:
    """Gives every page, wiki page, pending lesson and lesson of another worktree, with its doubts, in order of key."""
    kind = checked_type(kind)
    category = checked_category(project, category)
    index = open_index(project)
    chosen = []
    for entry in index.entries().values():
        if kind in (None, entry.type) and category in (None, entry.category):
            chosen.append(Found(entry))
    return with_doubts(index, chosen)


def list_entries(project: Project, *, kind: str | None = None, category: str | None = None) -> list[Found]:
    """Sorts by type, category and title. Wiki pages and documents are listed only when they are asked for."""
    found = all_entries(project, kind=kind, category=category)
    if not kind:
        found = [each for each in found if each.entry.type not in BACKGROUND]
    return sorted(each_once(found), key=lambda each: (each.entry.type, each.entry.category, each.entry.title.lower()))


@uses_cache
def show(project: Project, name: str) -> Shown:
    """Shows the lesson or page with this id, path or stem. The start of an id or a stem will do."""
    entries = list(open_index(project).entries().values())
    if project.library_paths and not _knows(project, entries, name):
        from gitkb.store.libraries import from_libraries

        for shown in from_libraries(project, lambda library: _shown_from(library, name)):
            return shown
    return _shown(project, entries, name)


def _shown_from(library: "Library", name: str) -> list[Shown]:
    flushed = [entry for entry in open_index(library).entries().values() if entry.path]
    entries = [entry._replace(repository=library.name) for entry in flushed]
    return [_shown(library, entries, name)] if _knows(library, entries, name) else []


def _knows(project: Project, entries: list[Entry], name: str) -> bool:
    ids = {id_ for entry in entries for id_ in (*entry.lessons, entry.id)}
    paths = {entry.path for entry in entries if entry.path}
    return bool(find_named(current_name(project, name, ids, paths), ids, paths))


def _shown(project: Project, entries: list[Entry], name: str) -> Shown:
    from gitkb.recall.related import related

    index = open_index(project)
    entry = _named(project, entries, name)
    (found,) = with_doubts(index, [Found(entry)])
    others = with_doubts(index, map(Found, related(entries, [entry.key])[entry.key]))
    moved = index.renames()
    anchors = list(dict.fromkeys(moved.get(path, path) for path in entry.anchors))
    is_section = entry.type == DOCUMENT and entry.id.startswith(name.strip().lower())
    return Shown(
        **found.record(),
        body=_section_text(project, entry) if is_section else _body(index, entry),
        occurrences=entry.occurrences,
        anchors=anchors,
        related=[as_hit(other) for other in each_once(others)],
        lessons=list(entry.lessons),
    )


def _named(project: Project, entries: list[Entry], name: str) -> Entry:
    by_id: dict[str, Entry] = {}
    by_path: dict[str, Entry] = {}
    for entry in entries:
        for id_ in (*entry.lessons, entry.id):
            by_id.setdefault(id_, entry)
        if entry.path:
            by_path.setdefault(entry.path, entry)
    name = current_name(project, name, by_id, by_path)
    if not find_named(name, by_id, by_path):
        refuse_retired(project, name)
    named = resolve_name(name, by_id, by_path, "page or lesson")
    return by_path[named.key] if named.is_page else by_id[named.key]


def _section_text(project: Project, entry: Entry) -> str:
    from gitkb.recall.documents.sections import read_sections

    sections = read_sections(project, entry.path or "").parts
    return "".join(section.markdown for section in sections if section.id == entry.id)


def _body(index: Index, entry: Entry) -> str:
    from gitkb.store import frontmatter
    from gitkb.store.mirror import MAX_PAGE_BYTES

    if not entry.path:
        return index.body(entry.key)
    file = index.project.root / entry.path
    if entry.tip or not file.is_file():  # On another branch, or left out by a sparse checkout.
        data = next(index.project.repo.read_blobs([f"{entry.tip or ''}:{entry.path}"], MAX_PAGE_BYTES)) or b""
    else:
        data = file.read_bytes()
    text = redact(printable(decode(data)))
    try:
        return unshielded(frontmatter.parse(text).body).strip("\n")
    except frontmatter.FrontMatterError:
        return text
