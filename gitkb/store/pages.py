"""Reads a knowledge page leniently. Saying what is wrong with one is lint's job."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from gitkb.store import frontmatter
from gitkb.store.config import TYPES
from gitkb.text.keys import ID_PATTERN
from gitkb.text.markdown import unfenced_lines
from gitkb.text.plain import decode, one_line

PHASES = ("specifications", "design", "tasks", "impl")
SEVERITIES = ("high", "medium", "low")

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
_OWN_FIELDS = ("type", "category", "title", "lessons", "keywords", "paths", "sources")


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
    text, problem = decode(data), None
    try:
        document = frontmatter.parse(text)
    except frontmatter.FrontMatterError as error:
        # Its lessons stay settled: flushing them again would only put a twin beside the page that needs mending.
        document = frontmatter.Document({"lessons": re.findall(rf"\b{ID_PATTERN}\b", text)}, text)
        problem = f"{path}:{error.line}: {error.message}"
    meta = metadata_table(text).meta or {} if document.meta is None else document.meta
    named_type, named_category, *_ = [*stem_of(path).lower().split("-"), ""]
    entries = meta.get("sources")
    sources = [_source(entry) for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []
    ids = [*(id_.lower() for id_ in listed(meta.get("lessons"))), *(source.id for source in sources)]
    kind = _text(meta.get("type")).lower()
    return Page(
        path=path,
        type=kind if kind in TYPES else named_type if named_type in TYPES else "reference",
        category=_text(meta.get("category")).lower() or named_category,
        title=_text(meta.get("title")) or _heading(document.body) or stem_of(path),
        lessons=[id_ for id_ in dict.fromkeys(ids) if re.fullmatch(ID_PATTERN, id_)],
        keywords=listed(meta.get("keywords")),
        paths=listed(meta.get("paths")),
        sources=[source for source in sources if source.id],
        details={key: value for key, value in meta.items() if key not in _OWN_FIELDS},
        body=document.body,
        problem=problem,
    )


def metadata_table(text: str) -> frontmatter.Document:
    """An SDD page's table, as if it were front matter. `meta` is None when there is no such table."""
    meta: dict[str, Any] = {}
    lines = {}
    for number, line in unfenced_lines(text):
        cells = [cell.strip(" *`") for cell in line.strip().split("|")]
        if len(cells) == 4 and not cells[0] and (key := TABLE_ROWS.get(cells[1].lower())) and key not in meta:
            meta[key], lines[key] = cells[2], number + 1
    return frontmatter.Document(meta if "category" in meta else None, text, 1, lines)


def listed(value: object) -> list[str]:
    """A list of text, also from `a, b` written without brackets."""
    items = re.split("[,、]", value) if isinstance(value, str) else value if isinstance(value, list) else []
    return [text for item in items if (text := _text(item))]


def _text(value: object) -> str:
    return one_line(value) if isinstance(value, str) else ""


def _source(entry: dict[str, Any]) -> PageSource:
    values = {key.lower(): _text(value) for key, value in entry.items()}
    optional = {key: values.get(key) or None for key in PageSource._fields[2:]}
    # The hash is later handed to git, so nothing else may pass for one.
    optional["commit"] = commit if re.fullmatch("[0-9a-f]{7,64}", commit := values.get("commit", "").lower()) else None
    return PageSource(values.get("id", "").lower(), values.get("text", ""), **optional)


def _heading(body: str) -> str:
    heading = next((line[2:] for _, line in unfenced_lines(body) if line.startswith("# ")), "")
    return re.sub(r"(?i)^(?:pattern|incident|reference)(?: knowledge)?[:：] ?", "", one_line(heading))
