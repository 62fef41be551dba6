"""Turns a draft into a page. Its bytes depend on the draft alone, so two branches that flush it agree."""

import hashlib
import os
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from gitkb.lessons.categories import glossed
from gitkb.lessons.fixes.record import Fix, encode_fix
from gitkb.lessons.model import Mention
from gitkb.lessons.pages.drafts import Draft
from gitkb.lessons.pages.placeholders import fill_placeholders, uses_placeholders
from gitkb.store import frontmatter
from gitkb.store.config import Config
from gitkb.store.pages import PageSource
from gitkb.store.project import Project
from gitkb.store.templates import override_of, render_template
from gitkb.text.markdown import inline, prose, tidy
from gitkb.text.tokens import keywords, slug
from gitkb.text.urls import find_urls, without_urls

# The sections that only a person can write. Every template may use every name; an unwritten one is "".
SECTIONS = (
    *("when_to_apply", "symptoms", "principle", "approach", "key_points", "good_example", "anti_pattern"),
    *("specified", "missing", "happened", "overlooked", "lessons_learned"),
    *("check_specifications", "check_design", "check_tasks", "check_impl"),
    *("overview", "quick_reference", "gotchas", "snippet", "checklist", "related"),
)
DETAILS = ("phases", "discovered_phase", "should_detect_at", "severity", "last_verified", "source")
_MAX_EXPLANATIONS = 3
_HASH_LENGTH = 8


def render_page(project: Project, draft: Draft) -> str:
    """gitkb writes the front matter itself, so that no template can lose a lesson; the template writes the body."""
    values = _template_values(draft)
    lesson_ids = _distinct(mention.id for mention in draft.mentions)
    sources = [_source(mention, project.config.categories, draft.fixes)._asdict() for mention in draft.mentions]
    guards = _distinct(guard for mention in draft.mentions for guard in mention.guards)
    meta = {
        "type": draft.type,
        "category": draft.category,
        "title": draft.title,
        "lessons": lesson_ids or None,
        "keywords": values["keywords"] or None,
        "paths": draft.paths or None,
        "guards": guards or None,
        **draft.details,
        "sources": sources or None,
    }
    return frontmatter.render(meta, _body(project, draft, values))


def page_path(project: Project, draft: Draft, page: str) -> str:
    """Picks a name that no file has yet. Different bytes get different names, so two flushes never conflict."""
    stem = _join_present("-", draft.type, draft.category, name_of(draft.title))
    digest = hashlib.sha256(page.encode()).hexdigest()
    hashes = (digest[:length] for length in range(_HASH_LENGTH, len(digest) + 1))
    paths = (f"{project.config.pages_dir}/{stem}-{short_hash}.md" for short_hash in hashes)
    return next(path for path in paths if not os.path.lexists(f"{project.root}/{path}"))


def name_of(title: str) -> str:
    """Returns the words that end a page's name, or "" for a title in a script that a name cannot hold."""
    return slug(glossed(without_urls(title)))


def _source(mention: Mention, categories: Collection[str], fixes: Mapping[Mention, Fix]) -> PageSource:
    return PageSource(
        id=mention.id,
        text=mention.text,
        category=mention.category if mention.category in categories else None,
        commit=mention.commit,
        spec=mention.spec,
        role=mention.stated_role or None,
        task=mention.task,
        author=mention.author,
        date=mention.date,
        fix=encode_fix(fixes.get(mention, [])) or None,
    )


def _template_values(draft: Draft) -> dict[str, Any]:
    text, *wordings = dict.fromkeys(mention.text for mention in draft.mentions) or [draft.title]
    explanations = _distinct(mention.explanation for mention in draft.mentions)
    explanation = "\n\n".join(explanations[:_MAX_EXPLANATIONS])
    excerpt = draft.excerpt
    return {
        **dict.fromkeys([*SECTIONS, *DETAILS], ""),
        **{key: value for key, value in draft.details.items() if value},
        **draft.sections,
        "type": draft.type,
        "category": draft.category,
        "title": draft.title,
        "text": text,
        "statement": statement_of(text, draft.title),
        "wordings": wordings,
        "keywords": keywords(text),
        "explanation": explanation,
        "paths": draft.paths,
        "excerpt": excerpt.code if excerpt else "",
        "excerpt_path": excerpt.path if excerpt else "",
        "language": excerpt.language if excerpt else "",
        "urls": find_urls("\n".join([draft.details.get("source") or "", text, *wordings, explanation])),
        "origins": _distinct(map(origin_line, draft.mentions)),
    }


def statement_of(text: str, title: str) -> str:
    """Returns the lesson, or "" if the title says all of it."""
    return "" if text.rstrip(".。") == title else text


def origin_line(mention: Mention) -> str:
    """Returns a line of Markdown that says who learned this, when, and in which commit."""
    spec = "" if mention.spec == "general" else mention.spec
    task = f"task {mention.task}" if mention.task else ""
    work = _join_present(", ", f"{spec} {mention.stated_role}".strip(), task)
    if not mention.commit:
        return f"Noted during {inline(work)}" if work else ""
    day = (mention.date or "")[:10]
    credit = _join_present(", ", mention.author, day, work)
    subject = "" if mention.text in mention.subject else mention.subject
    return _join_present(" ", f"`{mention.commit[:10]}`", inline(subject), f"({inline(credit)})")


def _body(project: Project, draft: Draft, values: dict[str, Any]) -> str:
    name = f"{draft.type}.md"
    folder = project.config.templates_dir
    override = override_of(project, name)
    if override is not None and uses_placeholders(override):
        return fill_placeholders(override, values, sdd_dir=folder.partition("/settings/")[0])
    if override is None and folder != Config().templates_dir:
        project.reporter.warn(f"the template {folder}/{name} is missing; using the built-in one")
    try:
        return render_template(project, name, values)
    except FileNotFoundError:
        project.reporter.warn(f"the built-in template {name} is missing; using a basic structure")
        return _basic_body(draft, values)


def _basic_body(draft: Draft, values: dict[str, Any]) -> str:
    paragraphs = [f"# {inline(draft.title)}", inline(values["statement"])]
    paragraphs += map(inline, values["wordings"])
    paragraphs += map(prose, draft.sections.values())
    paragraphs.append(prose(values["explanation"]))
    paragraphs += values["origins"]
    return tidy("\n\n".join(paragraphs))


def _distinct(texts: Iterable[str]) -> list[str]:
    """Keeps the order, and leaves out empty text."""
    return [text for text in dict.fromkeys(texts) if text]


def _join_present(separator: str, *parts: str | None) -> str:
    return separator.join(part for part in parts if part)
