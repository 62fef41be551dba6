"""Decides which lessons share a page, and gathers what each page will say."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from gitkb.lessons.model import Mention, Occurrences, category_of, stated_category
from gitkb.lessons.pages.details import guess_details
from gitkb.lessons.pages.evidence import MAX_ANCHORS, Excerpt, find_anchors, find_excerpts
from gitkb.store.config import TYPES
from gitkb.store.project import Project
from gitkb.text.plain import shorten
from gitkb.text.secrets import find_secret, redact
from gitkb.text.wordings import group_wordings

# Keeps the largest page under the size limit. History still counts the occurrences past it.
MAX_SOURCES = 40
_MAX_TITLE_LENGTH = 120


class Draft(NamedTuple):
    """A page before it is rendered."""

    type: str
    category: str
    title: str
    mentions: list[Mention]
    paths: list[str]
    excerpt: Excerpt | None
    details: Mapping[str, Any]  # The type's own metadata.
    sections: Mapping[str, str] = {}  # What the author wrote for a section, by its name in the template.


def draft_pages(project: Project, lessons: Iterable[Occurrences]) -> list[Draft]:
    """One draft for each set of near-identical wordings. A lesson that holds a secret is left out, with a warning."""
    safe = [[_without_secrets(project, m) for m in mentions[:MAX_SOURCES]] for mentions in _safe(project, lessons)]
    groups = list(_aggregated(safe, project.config.categories))
    anchors = find_anchors(project, [mention for group in groups for mention in group])
    excerpts = find_excerpts(project, anchors)
    return [
        Draft(
            type=group[0].type,
            category=category_of(group, project.config.categories),
            title=title_of(group[0].text),
            mentions=group,
            paths=list(dict.fromkeys(path for mention in group for path in anchors[mention]))[: 2 * MAX_ANCHORS],
            excerpt=next((excerpts[mention] for mention in group if mention in excerpts), None),
            details=guess_details(group[0]),
        )
        for group in groups
    ]


def title_of(text: str) -> str:
    """The lesson, or as many of its first sentences as make a title."""
    if len(text) > _MAX_TITLE_LENGTH:
        ends = [end.start() for end in re.finditer(r"[.;](?= )|。", text[:_MAX_TITLE_LENGTH]) if end.start() > 20]
        text = text[: ends[-1]] if ends else shorten(text, _MAX_TITLE_LENGTH)
    return text.rstrip("。") if not text.endswith(".") or text.endswith("..") else text[:-1]


def _safe(project: Project, lessons: Iterable[Occurrences]) -> Iterator[Occurrences]:
    for mentions in lessons:
        if secret := next(filter(None, (find_secret(mention.text) for mention in mentions)), None):
            id_ = mentions[0].id
            advice = f"revoke it, then run 'gitkb discard {id_}'"
            project.reporter.warn(f"left out lesson {id_}: it holds a secret ({secret.kind}); {advice}")
        else:
            yield mentions


def _without_secrets(project: Project, mention: Mention) -> Mention:
    source = (mention.spec, mention.role, mention.task or "", mention.author or "")
    if not find_secret("\n".join([mention.subject, mention.explanation, *source])):
        return mention
    project.reporter.warn(f"left out the explanation of lesson {mention.id}: its message holds a secret")
    spec, role, task, author = map(redact, source)
    return mention._replace(subject="", explanation="", spec=spec, role=role, task=task or None, author=author or None)


def _aggregated(lessons: list[Occurrences], categories: Collection[str]) -> Iterator[list[Mention]]:
    for kind in TYPES:
        of_kind = [mentions for mentions in lessons if mentions[0].type == kind]
        for indexes in group_wordings([mentions[0].text for mentions in of_kind]):
            alike = [of_kind[index] for index in sorted(indexes)]
            stated = {stated_category(mentions, categories) for mentions in alike} - {None}
            if len(stated) > 1 or sum(map(len, alike)) > MAX_SOURCES:
                yield from alike
            else:
                yield [mention for mentions in alike for mention in mentions]
