"""Reads a knowledge page leniently. Saying what is wrong with one is lint's job."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gitkb.store import frontmatter
from gitkb.store.config import TYPES
from gitkb.text.formatters import unshielded
from gitkb.text.keys import ID_PATTERN
from gitkb.text.markdown import unfenced_lines
from gitkb.text.plain import decode, one_line

# Pages of an SDD project keep their metadata in a table. These are its rows, and our keys for them.
TABLE_ROWS = {
    "category": "category",
    "keywords": "keywords",
    "applicable phases": "phases",
    "discovered phase": "discovered_phase",
    "should detect at": "should_detect_at",
    "severity": "severity",
    "last verified": "last_verified",
    "source": "source",
}
_OWN_FIELDS = ("type", "category", "title", "lessons", "keywords", "paths", "guards", "guard", "sources")
_TYPE_LABEL = r"(?i)^(?:pattern|incident|reference)(?: knowledge)?[:：] ?"


class PageSource(NamedTuple):
    """One occurrence of a lesson, as its page remembers it."""

    id: str
    text: str
    category: str | None = None
    commit: str | None = None
    spec: str | None = None
    role: str | None = None
    task: str | None = None
    author: str | None = None
    date: str | None = None
    fix: Mapping[str, str] | None = None  # What its commit changed, by path: see `lessons/fixes/record.py`.


class Page(NamedTuple):
    path: str
    type: str
    category: str
    title: str
    lessons: list[str]
    keywords: list[str]
    paths: list[str]
    sources: list[PageSource]
    details: Mapping[str, Any]  # The rest of the front matter: phases, severity and so on.
    body: str
    problem: str | None = None  # Why the front matter could not be read.
    guards: Sequence[str] = ()

    @property
    def stem(self) -> str:
        return stem_of(self.path)

    @property
    def id(self) -> str:
        """Its first lesson's id; a hand-written page goes by its file's stem."""
        return self.lessons[0] if self.lessons else self.stem

    @property
    def wordings(self) -> list[str]:
        return list(dict.fromkeys(source.text for source in self.sources if source.text)) or [self.title]


def stem_of(path: str) -> str:
    return path.rpartition("/")[2][:-3]


def is_page(path: str) -> bool:
    """An index, a README or a `_draft.md` may live among the pages."""
    name = path.rpartition("/")[2].lower()
    return name.endswith(".md") and name not in ("index.md", "readme.md") and not name.startswith(("_", "."))


def read_page(path: str, data: bytes) -> Page:
    text = decode(data)
    problem = None
    try:
        document = frontmatter.parse(text)
    except frontmatter.FrontMatterError as error:
        # Its lessons stay settled: flushing them again would only put a twin beside the page that needs mending.
        document = frontmatter.Document({"lessons": re.findall(rf"\b{ID_PATTERN}\b", text)}, text)
        problem = f"{path}:{error.line}: {error.message}"
    if document.meta is None:
        document = metadata_table(text)
    meta = document.meta or {}
    type_in_name, category_in_name, *_ = [*stem_of(path).lower().split("-"), ""]
    sources = _sources(meta.get("sources"))
    return Page(
        path=path,
        type=_first_known_type(_text(meta.get("type")).lower(), type_in_name),
        category=_text(meta.get("category")).lower() or category_in_name,
        title=_text(meta.get("title")) or _title_in_heading(document.body) or stem_of(path),
        lessons=_lesson_ids(meta.get("lessons"), sources),
        keywords=listed(meta.get("keywords")),
        paths=listed(meta.get("paths")),
        sources=sources,
        details={key: value for key, value in meta.items() if key not in _OWN_FIELDS},
        body=unshielded(document.body),
        problem=problem,
        guards=[*guards_in(meta.get("guards")), *guards_in(meta.get("guard"))],
    )


def metadata_table(text: str) -> frontmatter.Document:
    """Reads an SDD page's table as if it were front matter. `meta` is None when there is no such table."""
    meta: dict[str, Any] = {}
    key_lines = {}
    for number, line in unfenced_lines(text):
        cells = [cell.strip(" *`") for cell in line.strip().split("|")]
        if len(cells) != 4 or cells[0]:
            continue
        _, label, value, _ = cells
        key = TABLE_ROWS.get(label.lower())
        if key and key not in meta:
            meta[key] = value
            key_lines[key] = number + 1
    if "category" not in meta:
        return frontmatter.Document(None, text, key_lines=key_lines)
    return frontmatter.Document(meta, text, key_lines=key_lines)


def listed(value: object) -> list[str]:
    """Reads a list of text, also from `a, b` written without brackets."""
    if isinstance(value, str):
        value = re.split("[,、]", value)
    if not isinstance(value, list):
        return []
    return [text for text in map(_text, value) if text]


def guards_in(value: object) -> list[str]:
    """Takes text for one guard, whole: its commas and spaces are part of the pattern."""
    items = value if isinstance(value, list) else [value]
    return [item.strip() for item in items if isinstance(item, str) and item.strip()]


def _text(value: object) -> str:
    return one_line(value) if isinstance(value, str) else ""


def _first_known_type(*names: str) -> str:
    return next((name for name in names if name in TYPES), "reference")


def _lesson_ids(stated: object, sources: list[PageSource]) -> list[str]:
    ids = [id_.lower() for id_ in listed(stated)]
    ids += [source.id for source in sources]
    return [id_ for id_ in dict.fromkeys(ids) if re.fullmatch(ID_PATTERN, id_)]


def _sources(entries: object) -> list[PageSource]:
    if not isinstance(entries, list):
        return []
    sources = (_source(entry) for entry in entries if isinstance(entry, dict))
    return [source for source in sources if source.id]


def _source(entry: dict[str, Any]) -> PageSource:
    values = {key.lower(): _text(value) for key, value in entry.items()}
    optional: dict[str, Any] = {key: values.get(key) or None for key in PageSource._field_defaults}
    commit = values.get("commit", "").lower()
    # The hash is later handed to git, so nothing else may pass for one.
    optional["commit"] = commit if re.fullmatch("[0-9a-f]{7,64}", commit) else None
    fix = entry.get("fix")
    optional["fix"] = {path: _text(hunks) for path, hunks in fix.items()} if isinstance(fix, dict) else None
    return PageSource(values.get("id", "").lower(), values.get("text", ""), **optional)


def _title_in_heading(body: str) -> str:
    for _, line in unfenced_lines(body):
        if line.startswith("# "):
            return re.sub(_TYPE_LABEL, "", one_line(line.removeprefix("# ")))
    return ""
