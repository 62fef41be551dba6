"""Reads and writes a ticket's Markdown, with English or Japanese headings."""

import re
import unicodedata
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from gitkb.explore.tickets.places import Place, read_places
from gitkb.explore.workspace.settings import family_key
from gitkb.explore.workspace.state import SERIOUS
from gitkb.text import markdown
from gitkb.text.plain import one_line, shorten

MAX_TICKET_BYTES = 1 << 20
MAX_NUMBER = 9999
SEVERITIES = ("P0", "P1", "P2", "P3")
STATES = ("active", "resolved", "methodology", "non-pr")
COMMIT_HASH = r"(?<![0-9A-Za-z])[0-9A-Fa-f]{7,64}(?![0-9A-Za-z])"

HEADINGS = {
    "severity": {"en": "Severity", "ja": "重要度"},
    "owner": {"en": "Owner", "ja": "担当"},
    "location": {"en": "Location", "ja": "場所"},
    "detail": {"en": "Detail", "ja": "詳細"},
    "fix": {"en": "Fix proposal", "ja": "修正案"},
    "evidence": {"en": "Dynamic evidence", "ja": "動的 evidence"},
    "family": {"en": "Family", "ja": "分類"},
}
_SECTION_OF = {name.lower().replace(" ", ""): key for key, names in HEADINGS.items() for name in names.values()} | {
    "locations": "location",
    "details": "detail",
    "fix": "fix",
    "fixproposals": "fix",
    "proposedfix": "fix",
    "suggestedfix": "fix",
    "evidence": "evidence",
}
_TITLE = re.compile(r" {0,3}#\s{0,8}#?(\d{1,4})(?!\d)\s{0,8}[.:．：—–-]?(.*)")
_SECTION_START = re.compile(" {0,3}##(?!#)")
_SEVERITY = re.compile(r"[-*_`\[ ]{0,8}P([0-3])(?![0-9])(?![*_`\] ]{0,8}(?:/|->|→|or)[*_` ]{0,8}P[0-3])", re.I)
_BULLET = re.compile(r"^(?:[-*+•]+|\d{1,3}[.)] )\s*")
_CATEGORY = re.compile(r"cat ?(\d{1,2})(?!\d)", re.I)
_NO_FIX = r"(?i)no fix\b|修正不能|fix ?不能|(?:none|n/a|-|なし)[.。]?$"


@dataclass(frozen=True, slots=True)
class Ticket:
    number: int
    title: str
    severity: str
    state: str
    path: str
    category: int | None = None
    family: str | None = None
    family_name: str = ""
    locations: tuple[str, ...] = ()
    detail: str = ""
    fix: str = ""

    @property
    def id(self) -> str:
        return cite(self.number)

    @property
    def places(self) -> list[Place]:
        return [place for location in self.locations for place in read_places(location)]

    def shares_a_line_with(self, other: "Ticket") -> bool:
        return any(own.shares_a_line_with(theirs) for own in self.places for theirs in other.places)

    @property
    def is_serious(self) -> bool:
        return self.severity in SERIOUS

    @property
    def concerns_pr(self) -> bool:
        return self.state in ("active", "resolved")

    @property
    def fix_digest(self) -> str:
        """Is empty when no fix is proposed. Commit hashes are left out, since `sync` rewrites them."""
        if not self.fix or re.match(_NO_FIX, self.fix):
            return ""
        return f"{zlib.crc32(one_line(re.sub(COMMIT_HASH, '', self.fix)).encode()):08x}"


class Malformed(ValueError):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line = line


class _Section(NamedTuple):
    heading: int
    end: int


def cite(number: int) -> str:
    return f"#{number:04d}"


def parse_ticket(text: str, number: int, state: str, path: str) -> Ticket:
    """`number` comes from the file's name, and the heading must agree with it."""
    lines = [line.rstrip() for line in unicodedata.normalize("NFC", text).split("\n")]
    first = title_line(lines)
    heading = _TITLE.match(lines[first])
    if not heading or not heading[2].strip():
        raise Malformed(first + 1, f"the first line must be '# {number:04d}. Title'")
    if int(heading[1]) != number:
        raise Malformed(first + 1, f"the heading says {heading[1]}, but the file's name says {number:04d}")
    sections = find_sections(lines)
    bodies = {key: _body(lines, section) for key, section in sections.items()}
    if "severity" not in sections:
        raise Malformed(first + 1, "there is no '## Severity' section")
    severity = _SEVERITY.match(unicodedata.normalize("NFKC", bodies["severity"][:80]))
    if not severity:
        start, end = sections["severity"]
        line = next((index for index in range(start + 1, end) if lines[index].strip()), start)
        raise Malformed(line + 1, "the severity must be one of P0, P1, P2 and P3")
    category = _CATEGORY.search(bodies.get("owner", ""))
    family = bodies.get("family", "").partition("\n")[0]
    places = (_BULLET.sub("", line.strip()) for line in bodies.get("location", "").split("\n"))
    return Ticket(
        number=number,
        title=one_line(markdown.unescaped(heading[2])),
        severity=f"P{severity[1]}",
        state=state,
        path=path,
        category=int(category[1]) if category else None,
        family=family_key(family),
        family_name=markdown.unescaped(family.partition(" ")[2].strip()),
        locations=tuple(place.replace("`", "").strip() for place in places if place),
        detail=markdown.unescaped(bodies.get("detail", "")),
        fix=markdown.unescaped(bodies.get("fix", "")),
    )


def title_line(lines: list[str]) -> int:
    return next((index for index, line in enumerate(lines) if line.strip()), 0)


def find_sections(lines: list[str]) -> dict[str, _Section]:
    fenced = markdown.fenced_numbers(lines)
    starts = [n for n, line in enumerate(lines) if "##" in line and n not in fenced and _SECTION_START.match(line)]
    found: dict[str, _Section] = {}
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        key, _ = _read_heading(lines[start])
        if key == "severity" and key in found:
            raise Malformed(start + 1, "the severity is given twice")
        if key:
            found.setdefault(key, _Section(start, end))
    return found


@lru_cache(maxsize=256)
def _read_heading(line: str) -> tuple[str | None, str]:
    """Gives the section's key, and the value that a heading such as `## Severity: P1` holds itself."""
    name, _, value = line.replace("：", ":", 1).partition(":")
    without_remark = re.split("[(（]", name)[0]
    return _SECTION_OF.get("".join(without_remark.split()).strip("#*").lower()), value


def _body(lines: list[str], section: _Section) -> str:
    return "\n".join([_read_heading(lines[section.heading])[1], *lines[section.heading + 1 : section.end]]).strip()


def cut_markdown(text: str, limit: int) -> str:
    """Shortens a section, and closes a code block that the cut falls in."""
    if len(text) <= limit:
        return text
    lines = text.split("\n")
    kept = shorten(text, limit).split("\n")
    for block in markdown.fenced_blocks(lines):
        if block.start < len(kept) < block.stop:
            kept.append(lines[block.stop - 1])
            break
    return "\n".join(kept)


def render_ticket(number: int, title: str, sections: Mapping[str, str], language: str) -> str:
    """`sections` holds Markdown, by the keys of `HEADINGS`. An empty one is left out."""
    parts = [f"## {names[language]}\n\n{sections[key]}" for key, names in HEADINGS.items() if sections.get(key)]
    return "\n\n".join([f"# {number:04d}. {markdown.inline(title)}", *parts]) + "\n"
