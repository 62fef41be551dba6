"""The lines of `index.md` and of the overview's status block."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from gitkb.wiki.markup import sections
from gitkb.wiki.markup.claims import WIKILINK, link_slug
from gitkb.wiki.markup.labels import link
from gitkb.wiki.markup.language import COUNTS, FOLDERS, Language, section_key
from gitkb.wiki.storage.catalog import Listing

_FRESHNESS = re.compile(r" ?[(（](?i:fresh|鮮度)[:：] ?([\w-]{1,20})[)）]")


class IndexLine(NamedTuple):
    number: int  # from 0
    slug: str
    summary: str
    freshness: str
    others: list[str]  # further links on the line


def parse_index(text: str) -> Iterator[IndexLine]:
    """Any line with a link counts, since indexes are laid out in many ways."""
    for number, line in enumerate(text.split("\n")):
        first = WIKILINK.search(line) if "[[" in line else None
        if first:
            rest = line[first.end() :]
            token = _FRESHNESS.search(rest)
            summary = (rest[: token.start()] if token else rest).strip(" :：—–-|")
            others = [link_slug(other) for other in WIKILINK.findall(rest)] if "[[" in rest else []
            yield IndexLine(number, link_slug(first[1]), summary, token[1] if token else "", others)


def index_line(page: Listing, language: Language) -> str:
    stem = page.name.rpartition("/")[2][:-3]
    return f"- {link(stem, page.title)} — {page.summary}{language.say('fresh', page.freshness)}"


def with_listing(index: str, page: Listing, language: Language, *, keep_text: bool) -> str:
    """Gives the index with this page's line. `keep_text` spares what somebody may have written there."""
    lines = index.split("\n")
    own = (line for line in parse_index(index) if line.slug == page.slug)
    for old in (line for line in own if lines[line.number].lstrip("-*+ ").startswith("[[")):
        kept = _FRESHNESS.sub("", lines[old.number]).rstrip() + language.say("fresh", page.freshness)
        lines[old.number] = kept if keep_text else index_line(page, language)
        return "\n".join(lines)
    folder = FOLDERS.get(page.type, "other")
    listed = sections.appended(sections.content(index, folder), [index_line(page, language)])
    return sections.replaced(index, folder, folder.capitalize(), listed, list(FOLDERS.values()))


def status(pages: Iterable[Listing], last_ingest: str | None) -> dict[str, str]:
    """Gives every value of the status block but the day of the last change."""
    counts = Counter(page.type for page in pages if not page.slug.startswith("_fixture-"))
    return {**{kind: str(counts[kind]) for kind in COUNTS if kind in FOLDERS}, "last-ingest": last_ingest or "-"}


def status_lines(values: Mapping[str, str], language: Language) -> list[str]:
    return [f"- {language.pick(COUNTS[key])}: {value}" for key, value in values.items()]


def with_status(overview: str, values: Mapping[str, str], language: Language) -> str | None:
    """Gives the overview with these values, unchanged if it has them already. None when it has no status heading."""
    lines = overview.split("\n")
    headings = (n for n, line in enumerate(lines) if line.startswith("## ") and section_key(line) == "status")
    heading = next(headings, None)
    if heading is None:
        return None
    start = heading + 1
    if lines[start : start + 1] == [""] and _stated(lines[start + 1 : start + 2]):
        start += 1  # formatters put a blank line under every heading
    end = next((n for n in range(start, len(lines)) if not lines[n].strip() or lines[n][0] == "#"), len(lines))
    if values.items() <= _stated(lines[start:end]).items():
        return overview
    lines[start:end] = status_lines({**values, "last-change": str(date.today())}, language)
    return "\n".join(lines)


def _stated(lines: Sequence[str]) -> dict[str, str]:
    pairs = (line.replace("：", ":").partition(":") for line in lines)
    stated = {label.strip("-* "): value.strip("* ") for label, _, value in pairs}
    return {key: stated[label] for key, wording in COUNTS.items() for label in wording if label in stated}
