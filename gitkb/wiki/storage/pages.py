"""A wiki page as it is read. Values are taken leniently: it is lint's job to complain about them."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from gitkb.store import frontmatter
from gitkb.text.plain import one_line, shorten
from gitkb.wiki.markup.claims import Citation, citations, link_slug, main_claim
from gitkb.wiki.markup.language import FOLDERS, OUTSIDE, PHRASES
from gitkb.wiki.reading.versions import UNKNOWN, parse_version

_TYPES_BY_FOLDER = {folder: kind for kind, folder in FOLDERS.items()}


@dataclass(frozen=True)
class Page:
    name: str  # relative to the vault
    document: frontmatter.Document

    @classmethod
    def parse(cls, name: str, text: str) -> "Page":
        return cls(name, frontmatter.parse(text))

    @cached_property
    def meta(self) -> dict[str, Any]:
        return self.document.meta or {}

    @property
    def body(self) -> str:
        return self.document.body

    @cached_property
    def slug(self) -> str:
        return slug_of(self.name)

    @property
    def type(self) -> str:
        stated = self.word("type")
        return stated if stated in FOLDERS else _TYPES_BY_FOLDER.get(self.name.split("/")[1], "")

    @property
    def title(self) -> str:
        return one_line(self.text("title")) or self.slug

    @property
    def tier(self) -> str:
        return "A" if self.text("tier").upper() == "A" else "B"

    @cached_property
    def sources(self) -> list[str]:
        return self.texts("sources")

    @cached_property
    def links(self) -> list[str]:
        return [link_slug(link) for link in self.texts("links")]

    @cached_property
    def updated(self) -> date | None:
        return iso_day(self.meta.get("updated"))

    @cached_property
    def confidence(self) -> float | None:
        try:
            return float(self.text("confidence"))
        except ValueError:
            return None

    @cached_property
    def citations(self) -> list[Citation]:
        return citations(self.body)

    @cached_property
    def summary(self) -> str:
        return shorten(main_claim(self.body), 200)

    @property
    def is_judged(self) -> bool:
        """Says whether a judge wrote this synthesis. A page without the field shows it by its wording."""
        if self.flag("judged") or OUTSIDE.search(self.body):
            return True
        if "judged" in self.meta:
            return False
        is_stock = any(phrase.split("{}")[1] in self.body for phrase in PHRASES["gathered"])
        return not is_stock or any(claim.text for claim in self.citations)

    def version(self, field: str) -> str:
        stated = self.word(field)
        return stated.removeprefix("v") if parse_version(stated) else UNKNOWN

    def text(self, key: str) -> str:
        value = self.meta.get(key)
        return value.strip() if isinstance(value, str) else ""

    def texts(self, key: str) -> list[str]:
        value = self.meta.get(key)
        return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]

    def word(self, key: str) -> str:
        """Gives a value that is one of a fixed set, in lower case."""
        return self.text(key).lower()

    def flag(self, key: str) -> bool:
        return self.word(key) in ("true", "yes")


def slug_of(name: str) -> str:
    return name.rpartition("/")[2][:-3].lower()


def page_name(kind: str, slug: str) -> str:
    return f"wiki/{FOLDERS[kind]}/{slug}.md"


def is_slug(text: str) -> bool:
    return len(text) <= 100 and bool(re.fullmatch("[a-z0-9]+(?:-[a-z0-9]+)*", text))


def iso_day(value: object) -> date | None:
    try:
        return date.fromisoformat(str(value)[:10])
    except ValueError:
        return None
