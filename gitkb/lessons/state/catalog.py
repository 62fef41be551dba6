"""What the pages and discard files in the work tree say, cached so that only changed files are read."""

import json
import sqlite3
import zlib
from collections.abc import Collection
from typing import TYPE_CHECKING

from gitkb.git.memo import once_per_state
from gitkb.store.cache import IN_LIST, get_state, uses_cache
from gitkb.store.config import DISCARDS_DIR
from gitkb.store.files import size_label
from gitkb.store.mirror import MAX_PAGE_BYTES, MIRROR_SCHEMA, mirror
from gitkb.store.project import Project

if TYPE_CHECKING:
    from gitkb.lessons.model import Mention
    from gitkb.store.pages import Page

_SCHEMA = f"""{MIRROR_SCHEMA}
CREATE TABLE IF NOT EXISTS pages (name TEXT PRIMARY KEY, page TEXT);
CREATE TABLE IF NOT EXISTS hand_written (
    name TEXT PRIMARY KEY, stem TEXT, type TEXT, category TEXT, title TEXT, version INTEGER
);
CREATE TABLE IF NOT EXISTS problems (name TEXT PRIMARY KEY, problem TEXT);
CREATE TABLE IF NOT EXISTS settled (id TEXT, name TEXT, PRIMARY KEY (id, name)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS settled_by_name ON settled (name);
CREATE TABLE IF NOT EXISTS sources (
    name TEXT, position INTEGER, type TEXT, id TEXT, text TEXT, category TEXT, hash TEXT, spec TEXT, role TEXT,
    task TEXT, author TEXT, date TEXT, version INTEGER, PRIMARY KEY (name, position)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS sources_by_type ON sources (type, id, version);
CREATE TABLE IF NOT EXISTS guarded (name TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS discards (name TEXT PRIMARY KEY, text TEXT);
"""
_SOURCE_COLUMNS = 9  # A source's fix is kept with its page alone.


@uses_cache
def catalog_version(project: Project) -> str:
    """Changes whenever a page or a discard file may have."""
    db = _database(project)
    return f"{project.config.pages_dir} {get_state(db, 'fingerprint:pages')} {get_state(db, 'fingerprint:discards')}"


@uses_cache
def page_digests(project: Project) -> dict[str, str]:
    """Gives a hash of each page's bytes, by path."""
    query = "SELECT ? || name, digest FROM mirrored JOIN pages USING (name) WHERE folder = 'pages'"
    return dict(_database(project).execute(query, (_prefix(project),)))


@uses_cache
def file_keys(project: Project) -> list[str]:
    """Gives `path digest` for each file among the pages: the quickest way to see which have changed."""
    query = "SELECT json_group_array(? || name || ' ' || digest) FROM mirrored WHERE folder = 'pages'"
    (listed,) = _database(project).execute(query, (_prefix(project),)).fetchone()
    keys: list[str] = json.loads(listed)
    return keys


@uses_cache
def load_pages(project: Project, paths: Collection[str] | None = None) -> list["Page"]:
    """Loads every page, or those at these paths, in order of path."""
    from gitkb.store.pages import Page, PageSource

    db = _database(project)
    prefix = _prefix(project)
    if paths is None:
        rows = db.execute("SELECT name, page FROM pages ORDER BY name")
    else:
        names = [path.removeprefix(prefix) for path in paths]
        rows = db.execute(f"SELECT name, page FROM pages WHERE name {IN_LIST} ORDER BY name", (json.dumps(names),))

    pages = []
    for name, stored in rows:
        fields = json.loads(stored)
        fields["path"] = prefix + name
        fields["sources"] = [PageSource(*source) for source in fields["sources"]]
        pages.append(Page(**fields))
    return pages


@uses_cache
def guarded_pages(project: Project) -> list["Page"]:
    """Loads the pages that declare a guard."""
    rows = _database(project).execute("SELECT ? || name FROM guarded", (_prefix(project),))
    paths = [path for (path,) in rows]
    return load_pages(project, paths) if paths else []


@uses_cache
def pages_holding(project: Project, ids: Collection[str]) -> dict[str, list[str]]:
    """Finds the paths of the pages that hold each of these lessons."""
    query = f"SELECT id, ? || name FROM settled WHERE id {IN_LIST} ORDER BY name"
    found: dict[str, list[str]] = {}
    for id_, path in _database(project).execute(query, (_prefix(project), json.dumps(list(ids)))):
        found.setdefault(id_, []).append(path)
    return found


@uses_cache
def lessons_by_page(project: Project) -> list[tuple[str, str]]:
    """Lists each page's path, once with the id of each lesson that it holds."""
    return _database(project).execute("SELECT ? || name, id FROM settled", (_prefix(project),)).fetchall()


@uses_cache
def page_mentions(project: Project, kind: str, ids: Collection[str]) -> list["Mention"]:
    """Gives the occurrences of these lessons that pages of this type remember."""
    from gitkb.lessons.model import Mention

    columns = "id, type, text, category, ifnull(spec, 'general'), ifnull(role, ''), task, hash, author, date"
    query = f"SELECT {columns} FROM sources WHERE type = ? AND id {IN_LIST} ORDER BY name, position"
    return [Mention(*row) for row in _database(project).execute(query, (kind, json.dumps(list(ids))))]


@uses_cache
def lesson_versions(project: Project, kind: str) -> str:
    """Gives `id:version` for each lesson on each page of this type, between slashes, which no page's stem holds."""
    sourced = "SELECT id, version FROM sources WHERE type = ?1"
    hand_written = "SELECT stem, version FROM hand_written WHERE type = ?1"
    query = f"SELECT group_concat(id || ':' || version, '/') FROM ({sourced} UNION ALL {hand_written})"
    return _database(project).execute(query, (kind,)).fetchone()[0] or ""


@uses_cache
def hand_written_titles(project: Project, kind: str) -> list[tuple[str, str, str]]:
    """Lists the stem, category and title of each page of this type that holds no lesson id."""
    query = "SELECT stem, category, title FROM hand_written WHERE type = ? ORDER BY name"
    return _database(project).execute(query, (kind,)).fetchall()


@uses_cache
def discards(project: Project) -> dict[str, str]:
    """Gives the text of each discard file, by its stem. A discarded lesson's stem is its id."""
    rows = _database(project).execute("SELECT name, text FROM discards")
    return {name.lower().removesuffix(".md"): text for name, text in rows}


@uses_cache
def settled_ids(project: Project) -> set[str]:
    """Finds the lessons that a page or a discard file names. Files of an unfinished transaction do not count yet."""
    from gitkb.store.undo import UndoRecord

    unfinished = UndoRecord(project.repo).paths()
    uncommitted = _missing_from_head(project, tuple(unfinished))
    uncommitted_names = [path.removeprefix(_prefix(project)) for path in uncommitted]
    query = f"SELECT group_concat(id, ' ') FROM settled WHERE name NOT {IN_LIST}"
    (joined_ids,) = _database(project).execute(query, (json.dumps(uncommitted_names),)).fetchone()

    ids = set((joined_ids or "").split())
    for id_ in discards(project):
        if f"{DISCARDS_DIR}/{id_}.md" not in unfinished:
            ids.add(id_)
    return ids


@once_per_state
def _missing_from_head(project: Project, paths: tuple[str, ...]) -> list[str]:
    sizes = project.repo.blob_sizes([f"HEAD:{path}" for path in paths])
    return [path for path, size in zip(paths, sizes, strict=True) if size is None]


@uses_cache
def page_problems(project: Project) -> list[str]:
    """Says why each page was not read in full."""
    query = "SELECT ? || problem FROM problems ORDER BY name"
    return [problem for (problem,) in _database(project).execute(query, (_prefix(project),))]


def _prefix(project: Project) -> str:
    """Gives what turns a stored name into a path. Names are relative to the pages' folder."""
    return f"{project.config.pages_dir}/"


@once_per_state
def _database(project: Project) -> sqlite3.Connection:
    db = project.cache.database("catalog", _SCHEMA)

    def forget_page(name: str) -> None:
        for table in ("pages", "hand_written", "problems", "settled", "sources", "guarded"):
            db.execute(f"DELETE FROM {table} WHERE name = ?", (name,))

    def forget_discard(name: str) -> None:
        db.execute("DELETE FROM discards WHERE name = ?", (name,))

    def learn_discard(name: str, data: bytes | None) -> None:
        from gitkb.text.plain import decode

        db.execute("INSERT INTO discards VALUES (?, ?)", (name, decode(data or b"")))

    pages = project.path(project.config.pages_dir)
    mirror(project, db, "pages", pages, forget=forget_page, learn=lambda name, data: _learn_page(db, name, data))
    mirror(project, db, "discards", project.path(DISCARDS_DIR), forget=forget_discard, learn=learn_discard)
    return db


def _learn_page(db: sqlite3.Connection, name: str, data: bytes | None) -> None:
    from gitkb.store.pages import is_page, read_page

    if not is_page(name):
        return
    if data is None:
        problem = f"{name}: skipped, as it is unreadable or over the limit of {size_label(MAX_PAGE_BYTES)}"
        db.execute("INSERT INTO problems VALUES (?, ?)", (name, problem))
        return
    page = read_page(name, data)
    db.execute("INSERT INTO pages VALUES (?, ?)", (name, json.dumps(page._asdict())))
    version = zlib.crc32(name.encode(errors="replace") + data)
    if not page.lessons:
        titled = (name, page.stem, page.type, page.category, page.title, version)
        db.execute("INSERT INTO hand_written VALUES (?, ?, ?, ?, ?, ?)", titled)
    db.executemany("INSERT INTO settled VALUES (?, ?)", [(id_, name) for id_ in page.lessons])
    for position, source in enumerate(page.sources):
        row = (name, position, page.type, *source[:_SOURCE_COLUMNS], version)
        db.execute("INSERT INTO sources VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
    if page.guards:
        db.execute("INSERT INTO guarded VALUES (?)", (name,))
    if page.problem:
        db.execute("INSERT INTO problems VALUES (?, ?)", (name, page.problem))
