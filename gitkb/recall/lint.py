"""The lint rule that reports doubts. docs/recall.md describes them."""

from collections.abc import Iterator

from gitkb.lessons.lint.scope import Scope
from gitkb.store.lint import Problem, Rule
from gitkb.text.plain import command_line, shorten


def doubted(scope: Scope) -> Iterator[Problem]:
    if scope.staged:  # A doubt comes of history, and is no fault of the commit being made.
        return
    from gitkb.recall.browse import all_entries

    for found in all_entries(scope.project):
        entry = found.entry
        if entry.branch:
            continue
        is_in_scope = entry.path in scope.contents if entry.path else scope.is_whole
        if not is_in_scope:
            continue
        path = entry.path or scope.config.buffer
        prefix = "" if entry.path else f"pending lesson '{shorten(entry.title, 60)}': "
        for reason in found.doubts.values():
            hint = f"if it no longer holds, run {command_line('gitkb', 'discard', entry.id)}"
            yield Problem(path, prefix + reason, hint=hint)


RULES: list[Rule[Scope]] = [Rule("doubt", "warning", doubted)]
