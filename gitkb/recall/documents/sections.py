"""Reads a team's own document as sections: Markdown by its headings, and SDD's `knowledge.yaml` by its entries."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import pairwise, repeat
from typing import Any, NamedTuple

from markdown_it import MarkdownIt

from gitkb.errors import GitkbError
from gitkb.recall.documents.files import MARKDOWN_SUFFIXES
from gitkb.store import frontmatter
from gitkb.store.frontmatter.loader import load_yaml
from gitkb.store.mirror import MAX_PAGE_BYTES
from gitkb.store.project import Project
from gitkb.text.markdown import prose
from gitkb.text.markup import plain_line
from gitkb.text.plain import one_line, printable, shorten, unix_lines
from gitkb.text.secrets import redact

MAX_SECTIONS = 1000

_MAX_TITLE = 160
_DEEPEST_HEADING = 3
_FIELD = r"(?im)^[ *_|-]{{0,6}}(?:{})[ *_]{{0,4}}[:：|][ *_]{{0,4}}([^|\n]+)"  # As in `* **Status:** accepted`.
_COMMENT = r"(?ms)^<!--.{0,2000}?-->"
_STATUS = "status|ステータス|状態"
_STATUS_HEADING = rf"(?i)[\W\d]{{0,8}}(?:{_STATUS}) ?(?:[:：]|$)"  # As in `1. Status` and `Status: Rejected`.
_METADATA = f"{_STATUS}|date|日付|deciders|authors?|owners?|tags"
_NO_LONGER_HOLDS = (
    r"(?i)\W*(?:super[sc]eded|deprecated|rejected|obsolete|withdrawn|replaced|廃止|却下|非推奨|取り?下げ|置き?換え)"
)
_STRUCK_OUT = r"~~[^~\n]{1,200}~~"
_INDENT_OF_A_KEY = r"(?m)^[ -]+(?=(?:id|status|severity|summary|detail|source|created_at):)"
_SEVERITIES = {"c": "critical", "h": "high", "m": "medium", "l": "low"}


class Section(NamedTuple):
    id: str
    heading: str  # Empty for what stands above the first heading.
    title: str
    markdown: str
    line: int
    date: str = ""
    severity: str = ""
    retired_as: str = ""  # Its status, if that says that it no longer holds.


class Sections(NamedTuple):
    title: str
    markdown: str | None  # The whole text. None where the sections are separate records.
    parts: list[Section]


class _Heading(NamedTuple):
    level: int
    text: str
    start: int
    end: int


class _Piece(NamedTuple):
    name: str
    markdown: str
    start: int


def read_sections(project: Project, path: str) -> Sections:
    """Secrets are redacted. A file that cannot be read costs a warning, and has no sections."""
    try:
        text = printable(unix_lines(project.read_text(path, MAX_PAGE_BYTES) or ""))
        if path.lower().endswith(MARKDOWN_SUFFIXES):
            sections = _of_markdown(path, text)
        else:
            sections = _of_records(path, _records(project, path, text))
    except (GitkbError, OSError) as error:
        project.reporter.warn(f"left out the document {path}: {error}")
        return Sections(path, None, [])
    if len(sections.parts) > MAX_SECTIONS:
        project.reporter.warn(f"{path}: only the first {MAX_SECTIONS:,} sections are read")
    return sections._replace(parts=sections.parts[:MAX_SECTIONS])


def _of_markdown(path: str, text: str) -> Sections:
    document = frontmatter.parse_leniently(text, toml=True)
    meta = document.meta or {}
    body = redact(re.sub(_COMMENT, lambda comment: "\n" * comment[0].count("\n"), document.body))
    first_line = text.count("\n") - document.body.count("\n") + 1
    file_name = path.rpartition("/")[2].rpartition(".")[0]
    headings = list(_headings(body))
    title = _line_of(meta, "title") or file_name
    if headings and [heading for heading in headings if heading.level == 1] == headings[:1]:
        title = headings[0].text
        headings[0] = headings[0]._replace(text="")

    pieces = list(_pieces(body, headings))
    top = "\n".join(piece.markdown for piece in pieces if not piece.name)
    status_section = "\n".join(_status_in(piece) for piece in pieces if _is_status(piece))
    retired_as = _retirement(_line_of(meta, "status") or _field(top, _STATUS) or status_section)
    date = _day(_line_of(meta, "date") or _field(top, "date|日付") or file_name)
    parts = []
    repeats: Counter[str] = Counter()
    for piece in pieces:
        markdown = piece.markdown if piece.name else re.sub(_FIELD.format(_METADATA), "", piece.markdown)
        if re.fullmatch(_STATUS_HEADING, piece.name) or not re.search(r"\w", markdown):
            continue
        repeats[piece.name] += 1
        section = Section(
            id=_id(path, f"{piece.name} {repeats[piece.name]}"),
            heading=piece.name,
            title=shorten(f"{title} › {piece.name}" if piece.name else title, _MAX_TITLE),
            markdown=markdown.strip("\n"),
            line=first_line + piece.start,
            date=date,
            retired_as=retired_as,
        )
        parts.append(section)
    return Sections(title, body, parts)


def _pieces(markdown: str, headings: Sequence[_Heading]) -> Iterator[_Piece]:
    """Cuts the text at each heading, and names a piece by the headings above it."""
    lines = markdown.split("\n")
    ends = [*(heading.start for heading in headings), len(lines)]
    trail: list[_Heading] = []
    for heading, end in zip([_Heading(0, "", 0, 0), *headings], ends, strict=True):
        trail = [*(above for above in trail if above.level < heading.level), heading]
        name = " › ".join(above.text for above in trail if above.text)
        yield _Piece(name, "\n".join(lines[heading.end : end]), heading.start)


def _is_status(piece: _Piece) -> bool:
    return bool(re.match(_STATUS_HEADING, piece.name))


def _status_in(piece: _Piece) -> str:
    return re.sub(_STATUS_HEADING, "", piece.name, count=1) or piece.markdown


def _headings(markdown: str) -> Iterator[_Heading]:
    tokens = MarkdownIt("commonmark").disable("inline").parse(markdown)
    for number, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0 and token.map and int(token.tag[1]) <= _DEEPEST_HEADING:
            yield _Heading(int(token.tag[1]), one_line(plain_line(tokens[number + 1].content)), *token.map)


def _field(markdown: str, names: str) -> str:
    found = re.search(_FIELD.format(names), markdown)
    return found[1] if found else ""


def _records(project: Project, path: str, text: str) -> Iterator[tuple[int, Any]]:
    """Yields each entry with its line. Agents append to the file and mix indents, so each may have to be read alone."""
    starts = [item.start() for item in re.finditer(r"(?m)^ *- +id:", text)][: MAX_SECTIONS + 1]
    lines = [text.count("\n", 0, start) + 1 for start in starts]
    try:
        records = load_yaml(text).get("entries") or []
    except frontmatter.FrontMatterError as error:
        if not starts:
            raise GitkbError(f"line {error.line} is not valid YAML") from error
    else:
        if not isinstance(records, list):
            raise GitkbError("its 'entries' is not a list")
        yield from zip(lines if len(lines) == len(records) else repeat(1), records, strict=False)
        return
    for line, (start, end) in zip(lines, pairwise([*starts, len(text)]), strict=True):
        try:
            yield line, load_yaml(re.sub(_INDENT_OF_A_KEY, "", text[start:end]))
        except frontmatter.FrontMatterError:
            project.reporter.warn(f"{path}:{line}: left out this entry, which is not valid YAML")


def _of_records(path: str, records: Iterable[tuple[int, Any]]) -> Sections:
    parts = {}
    for line, record in records:
        if not isinstance(record, dict) or not _line_of(record, "summary"):
            continue
        summary = _line_of(record, "summary")
        id_ = _id(path, f"{_line_of(record, 'id')} {summary}")
        parts[id_] = Section(
            id=id_,
            heading=_line_of(record, "id"),
            title=shorten(summary, _MAX_TITLE),
            markdown=prose(redact(printable(str(record.get("detail") or summary)))),
            line=line,
            date=_day(_line_of(record, "created_at")),
            severity=_SEVERITIES.get(_line_of(record, "severity")[:1].lower(), ""),
            retired_as=_retirement(_line_of(record, "status")),
        )
    return Sections(path, None, list(parts.values()))


def _line_of(fields: Mapping[str, Any], key: str) -> str:
    value = fields.get(key)
    return redact(one_line(value)) if isinstance(value, str) else ""


def _retirement(status: str) -> str:
    """Gives the line that retires a document, which may stand below an `Accepted`."""
    for line in map(plain_line, re.sub(_STRUCK_OUT, "", status).split("\n")):
        if re.match(_NO_LONGER_HOLDS, line):
            return shorten(line, _MAX_TITLE)
    return ""


def _day(text: str) -> str:
    found = re.search(r"\d{4}-(?:0[1-9]|1[0-2])-[0-3]\d", text)
    return found[0] if found else ""


def _id(path: str, name: str) -> str:
    return "doc-" + sha256(f"{path}\0{name}".encode(errors="replace")).hexdigest()[:10]
