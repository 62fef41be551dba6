"""Decides which lessons share a page, and gathers what each page will say."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple

from gitkb.lessons.fixes.occurrences import fixes_for
from gitkb.lessons.fixes.record import Fix
from gitkb.lessons.model import Mention, Occurrences, category_of, stated_category
from gitkb.lessons.pages.details import stated_details
from gitkb.lessons.pages.evidence import MAX_ANCHORS, find_anchors
from gitkb.lessons.pages.excerpts import Excerpt, find_excerpts
from gitkb.lessons.pages.explanations import quotable_explanation
from gitkb.store.config import TYPES
from gitkb.store.project import Project
from gitkb.text.plain import shorten
from gitkb.text.quoting import quotable
from gitkb.text.secrets import find_secret, redact_label
from gitkb.text.wordings import group_wordings

# Keeps the largest page under the size limit. History still counts the occurrences past it.
MAX_SOURCES = 40
_MAX_PATHS = 2 * MAX_ANCHORS
_MAX_TITLE_LENGTH = 120
_MIN_CUT_TITLE_LENGTH = 21
_SENTENCE_END = r"[.;](?= )|。"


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
    fixes: Mapping[Mention, Fix] = {}


def draft_pages(project: Project, lessons: Iterable[Occurrences]) -> list[Draft]:
    """Drafts a page for each set of near-identical wordings. A lesson with a secret is left out, with a warning."""
    publishable = []
    for mentions in _lessons_without_secrets(project, lessons):
        publishable.append([_with_context_redacted(project, mention) for mention in mentions[:MAX_SOURCES]])
    anchors = find_anchors(project, list(chain.from_iterable(publishable)))
    excerpts = find_excerpts(project, anchors)
    fixes = dict(zip(anchors, fixes_for(project, list(anchors)), strict=True))
    drafts = []
    for group in _group_by_page(publishable, project.config.categories):
        first = group[0]
        paths = dict.fromkeys(path for mention in group for path in anchors[mention])
        excerpt = next((excerpts[mention] for mention in group if mention in excerpts), None)
        draft = Draft(
            type=first.type,
            category=category_of(group, project.config.categories),
            title=title_of(first.text),
            mentions=group,
            paths=list(paths)[:_MAX_PATHS],
            excerpt=excerpt,
            details=stated_details(group),
            fixes=fixes,
        )
        drafts.append(draft)
    return drafts


def title_of(text: str) -> str:
    """Returns the lesson, or as many of its first sentences as make a title, with no final full stop."""
    if len(text) > _MAX_TITLE_LENGTH:
        text = _first_sentences(text) or shorten(text, _MAX_TITLE_LENGTH)
    if text.endswith(".") and not text.endswith(".."):
        return text[:-1]
    return text.rstrip("。")


def _first_sentences(text: str) -> str:
    ends = [end.start() for end in re.finditer(_SENTENCE_END, text[:_MAX_TITLE_LENGTH])]
    if ends and ends[-1] >= _MIN_CUT_TITLE_LENGTH:
        return text[: ends[-1]]
    return ""


def _lessons_without_secrets(project: Project, lessons: Iterable[Occurrences]) -> Iterator[Occurrences]:
    for mentions in lessons:
        secrets = (find_secret(mention.text) for mention in mentions)
        secret = next(filter(None, secrets), None)
        if not secret:
            yield mentions
            continue
        id_ = mentions[0].id
        advice = f"revoke it, then run 'gitkb discard {id_}'"
        project.reporter.warn(f"left out lesson {id_}: it holds a secret ({secret.kind}); {advice}")


def _with_context_redacted(project: Project, mention: Mention) -> Mention:
    """Drops what the commit says around the lesson, where that may hold a secret."""
    if mention.explanation and not quotable_explanation(project, mention):
        project.reporter.warn(f"left out the explanation of lesson {mention.id}: it may hold a secret")
        mention = mention._replace(explanation="")
    if mention.guard_lines and find_secret(mention.guard_lines):
        project.reporter.warn(f"left out the guards of lesson {mention.id}: they hold a secret")
        mention = mention._replace(guard_lines="")
    subject = quotable(mention.subject)
    source = (mention.spec, mention.role, mention.task or "", mention.author or "")
    spec, role, task, author = map(redact_label, source)
    return mention._replace(subject=subject, spec=spec, role=role, task=task or None, author=author or None)


def _group_by_page(lessons: list[Occurrences], categories: Collection[str]) -> Iterator[list[Mention]]:
    for kind in TYPES:
        of_kind = [mentions for mentions in lessons if mentions[0].type == kind]
        wordings = [mentions[0].text for mentions in of_kind]
        for indexes in group_wordings(wordings):
            alike = [of_kind[index] for index in sorted(indexes)]
            joined = list(chain.from_iterable(alike))
            stated_categories = {stated_category(mentions, categories) for mentions in alike} - {None}
            if len(stated_categories) > 1 or len(joined) > MAX_SOURCES:
                yield from alike
            else:
                yield joined
