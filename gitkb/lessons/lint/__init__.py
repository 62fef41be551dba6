"""The lint rules for pages and skills. docs/lint.md describes each."""

from gitkb.lessons.lint import base, likeness, pages, skills
from gitkb.lessons.lint.scope import Scope
from gitkb.store.lint import Rule

RULES: list[Rule[Scope]] = [
    Rule("size", "warning", pages.size),
    Rule("frontmatter", "error", pages.front_matter),
    Rule("file-name", "error", pages.file_name),
    Rule("placeholder", "error", pages.placeholders),
    Rule("broken-link", "error", pages.broken_links),
    Rule("secret", "error", pages.secrets),
    Rule("invalid-guard", "error", pages.invalid_guards),
    Rule("twin-pages", "warning", base.twin_pages),
    Rule("near-duplicate", "warning", likeness.near_duplicates),
    Rule("contradicting-pages", "warning", likeness.contradictions),
    Rule("removed-page", "warning", base.removed_pages),
    Rule("skill", "error", skills.validity),
    Rule("reserved-namespace", "error", skills.reserved_namespace),
]
