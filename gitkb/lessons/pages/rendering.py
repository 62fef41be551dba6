"""Turns a draft into a page. Its bytes depend on the draft alone, so two branches that flush it agree."""

import hashlib
import os
from collections.abc import Collection
from typing import Any

from gitkb.lessons.categories import glossed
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
    stated = project.config.categories
    meta = {
        "type": draft.type,
        "category": draft.category,
        "title": draft.title,
        "lessons": list(dict.fromkeys(mention.id for mention in draft.mentions)) or None,
        "keywords": values["keywords"] or None,
        "paths": draft.paths or None,
        **draft.details,
        "sources": [_source(mention, stated)._asdict() for mention in draft.mentions] or None,
    }
    return frontmatter.render(meta, _body(project, draft, values))


def page_path(project: Project, draft: Draft, page: str) -> str:
    """A name that no file has yet. Different bytes get different names, so two flushes never conflict."""
    stem = "-".join(filter(None, [draft.type, draft.category, name_of(draft)]))
    digest = hashlib.sha256(page.encode()).hexdigest()
    paths = (f"{project.config.pages_dir}/{stem}-{digest[:length]}.md" for length in range(_HASH_LENGTH, 65))
    return next(path for path in paths if not os.path.lexists(f"{project.root}/{path}"))


def name_of(draft: Draft) -> str:
    """The words that end a page's name. Empty for a title in a script that a name cannot hold."""
    return slug(glossed(without_urls(draft.title)))


def _source(mention: Mention, categories: Collection[str]) -> PageSource:
    category = mention.category if mention.category in categories else None
    role = mention.role if mention.role != mention.author else None
    where = (mention.commit, mention.spec, role or None, mention.task, mention.author, mention.date)
    return PageSource(mention.id, mention.text, category, *where)


def _template_values(draft: Draft) -> dict[str, Any]:
    text, *wordings = dict.fromkeys(mention.text for mention in draft.mentions) or [draft.title]
    explanations = [told for told in dict.fromkeys(mention.explanation for mention in draft.mentions) if told]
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
        "wordings": wordings,
        "keywords": keywords(text),
        "explanation": explanation,
        "paths": draft.paths,
        "excerpt": excerpt.code if excerpt else "",
        "excerpt_path": excerpt.path if excerpt else "",
        "language": excerpt.language if excerpt else "",
        "urls": find_urls("\n".join([draft.details.get("source") or "", text, *wordings, explanation])),
        "origins": list(dict.fromkeys(filter(None, map(origin_line, draft.mentions)))),
    }


def origin_line(mention: Mention) -> str:
    """A line of Markdown that says who learned this, when, and in which commit."""
    role = mention.role if mention.role != mention.author else ""
    spec = mention.spec if mention.spec != "general" else ""
    work = ", ".join(filter(None, [f"{spec} {role}".strip(), mention.task and f"task {mention.task}"]))
    if not mention.commit:
        return f"Noted during {inline(work)}" if work else ""
    who = ", ".join(filter(None, [mention.author, (mention.date or "")[:10], work]))
    return " ".join(filter(None, [f"`{mention.commit[:10]}`", inline(mention.subject), f"({inline(who)})"]))


def _body(project: Project, draft: Draft, values: dict[str, Any]) -> str:
    name, folder = f"{draft.type}.md", project.config.templates_dir
    override = override_of(project, name)
    if override is not None and uses_placeholders(override):
        return fill_placeholders(override, values, sdd_dir=folder.partition("/settings/")[0])
    if override is None and folder != Config().templates_dir:
        project.reporter.warn(f"the template {folder}/{name} is missing; using the built-in one")
    try:
        return render_template(project, name, values)
    except FileNotFoundError:
        project.reporter.warn(f"the built-in template {name} is missing; using a basic structure")
        parts = [*map(inline, [values["text"], *values["wordings"]]), *map(prose, draft.sections.values())]
        return tidy("\n\n".join([f"# {inline(draft.title)}", *parts, prose(values["explanation"]), *values["origins"]]))
