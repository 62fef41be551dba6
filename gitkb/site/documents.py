"""Makes articles of a team's own documents: one for a Markdown file, and one for each entry of `knowledge.yaml`."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial

from gitkb.recall.documents.files import MARKDOWN_SUFFIXES
from gitkb.recall.documents.sections import read_sections
from gitkb.recall.model import DOCUMENT, Found
from gitkb.site.model import Article
from gitkb.site.trimming import trimmed
from gitkb.store.project import Project
from gitkb.text.plain import shorten

_SUMMARY_LENGTH = 200


def with_sections_joined(found: Iterable[Found]) -> Iterator[Found]:
    """Lets the first section of each Markdown document stand for all of it, with the files of them all."""
    sections_by_path: dict[str, list[Found]] = {}
    for each in found:
        path = each.entry.path or ""
        if each.entry.type == DOCUMENT and path.lower().endswith(MARKDOWN_SUFFIXES):
            sections_by_path.setdefault(path, []).append(each)
        else:
            yield each
    for sections in sections_by_path.values():
        sections.sort(key=lambda each: each.entry.key)
        anchors = dict.fromkeys(path for each in sections for path in each.entry.anchors)
        first = sections[0]
        doubts = first.doubts if first.entry.retired_as else {}
        yield Found(first.entry._replace(anchors=list(anchors)), doubts=doubts)


def document_articles(project: Project, found: Mapping[str, Found], renames: Mapping[str, str]) -> Iterator[Article]:
    """`found` is by address."""
    sections_of = cache(partial(read_sections, project))
    for address, each in found.items():
        entry = each.entry
        sections = sections_of(entry.path or "")
        if sections.markdown is None:
            title = entry.title
            markdown = "".join(part.markdown for part in sections.parts if part.id == entry.id)
        else:
            title = sections.title
            markdown = trimmed(sections.markdown)
        yield Article(
            address=address,
            id=entry.id,
            type=DOCUMENT,
            category="",
            title=title,
            summary=shorten(entry.text, _SUMMARY_LENGTH),
            markdown=markdown,
            path=entry.path,
            day=entry.date,
            doubts={str(doubt): reason for doubt, reason in each.doubts.items()},
            facts={"Severity": entry.severity} if entry.severity else {},
            files=list(dict.fromkeys(renames.get(path, path) for path in entry.anchors)),
        )
