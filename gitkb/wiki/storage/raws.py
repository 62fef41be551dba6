"""A raw: the snapshot of a source, whose body never changes."""

import hashlib
import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from gitkb.store import frontmatter
from gitkb.text.plain import printable
from gitkb.wiki.markup.claims import Citation
from gitkb.wiki.markup.labels import PAGE_HEADING
from gitkb.wiki.reading.passages import first_heading
from gitkb.wiki.reading.quotes import Evidence
from gitkb.wiki.web.dates import Dated, Dates, dated, parse_date
from gitkb.wiki.web.urls import is_web_url

MAX_RAW_BYTES = 8 << 20
RAW_FOLDERS = ("docs", "articles", "videos", "github", "notes")
HASH_FIELD = "body_sha256"
FILE_FIELD = "source_file"
PAGES_FIELD = "pdf_pages"
_PAGE_START = re.compile("^## " + PAGE_HEADING.format(r"(\d{1,6})") + "$", re.MULTILINE)
_LEADS_TO_NUMBER = re.compile(r"(?:\. ?){4} ?(\d{1,6})\b")


@dataclass(frozen=True)
class Raw:
    name: str  # relative to the vault
    meta: dict[str, Any]
    body: str

    @classmethod
    def parse(cls, name: str, text: str, *, toml: bool = False) -> "Raw":
        document = frontmatter.parse_leniently(text, toml=toml)
        return cls(name, document.meta or {}, document.body)

    @property
    def folder(self) -> str:
        return self.name.rpartition("/")[0]

    @property
    def url(self) -> str:
        url = self.meta.get("source_url")
        return str(url) if is_web_url(url) else ""

    @property
    def file(self) -> str:
        return str(self.meta.get(FILE_FIELD) or "")

    @property
    def tier(self) -> str:
        return "A" if str(self.meta.get("tier")).upper() == "A" else "B"

    @property
    def title(self) -> str:
        title = self.meta.get("title")
        return title if isinstance(title, str) else first_heading(self.body) or PurePosixPath(self.name).stem

    @property
    def fetched(self) -> date | None:
        return parse_date(str(self.meta.get("fetched_at"))) or parse_date(PurePosixPath(self.name).name)

    @cached_property
    def dates(self) -> Dates:
        return Dates(self._dated("published_at"), self._dated("last_modified"))

    def _dated(self, key: str) -> Dated | None:
        value = self.meta.get(key, "unknown")
        return None if value == "unknown" else dated(value, str(self.meta.get(f"{key}_source") or "manual"))

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(printable(self.body))

    @cached_property
    def _pdf_pages(self) -> dict[int, Evidence]:
        if PAGES_FIELD not in self.meta:
            return {}
        _, *pieces = _PAGE_START.split(self.evidence.text)
        return {int(number): Evidence(text) for number, text in zip(pieces[::2], pieces[1::2], strict=True)}

    def page_of(self, quote: str) -> int:
        """Finds the first page of a PDF that holds the quote. 0 if there is none, or this is no PDF."""
        return next((number for number, page in self._pdf_pages.items() if quote and page.holds(quote)), 0)

    @property
    def is_pdf(self) -> bool:
        return bool(self._pdf_pages)

    def is_contents(self, text: str) -> bool:
        """Says whether a passage is from a PDF's table of contents or index, whose dots lead to its own pages."""
        numbers = _LEADS_TO_NUMBER.findall(text) if self._pdf_pages else []
        return bool(numbers) and max(map(int, numbers)) <= max(self._pdf_pages)

    def has_lost(self, claim: Citation, newest: "Raw") -> bool:
        """Says whether the source's newest snapshot lacks the quote, or the code, of a claim that cites this one."""
        if newest.name == self.name:
            return False
        code = "\n".join(claim.code.split("\n")[1:-1])
        taken = [words for words in (claim.quote, code) if words and self.evidence.holds(words)]
        return not all(map(newest.evidence.still_says, taken))

    def has_text(self, text: str) -> bool:
        return body_hash(self.body) == body_hash(text)


def body_hash(body: str) -> str:
    """Ignores line ends and trailing white space, which checkouts and formatters change. A stored format."""
    lines = "\n".join(map(str.rstrip, body.strip().split("\n")))
    return hashlib.sha256(lines.encode(errors="replace")).hexdigest()


def date_fields(dates: Dates) -> dict[str, object]:
    fields: dict[str, object] = {}
    for key, known in (("published_at", dates.published), ("last_modified", dates.modified)):
        fields |= {key: known.day if known else "unknown", f"{key}_source": known.origin if known else "unknown"}
    return fields
