"""The lint rule that reports doubts. docs/recall.md describes them."""

from collections.abc import Iterator

from gitkb.lessons.lint.scope import Scope
from gitkb.store.lint import Problem, Rule
from gitkb.text.plain import shorten


def doubted(scope: Scope) -> Iterator[Problem]:
    if scope.staged:  # A doubt comes of history, and is no fault of the commit being made.
        return
    from gitkb.recall.browse import all_entries

    for found in all_entries(scope.project):
        entry = found.entry
        path = entry.path or scope.config.buffer
        is_covered = path in scope.contents if entry.path else scope.is_whole
        for reason in found.doubts.values() if is_covered and not entry.branch else ():
            message = reason if entry.path else f"pending lesson '{shorten(entry.title, 60)}': {reason}"
            yield Problem(path, message, hint=f"if it no longer holds, run 'gitkb discard {entry.id}'")


RULES: list[Rule[Scope]] = [Rule("doubt", "warning", doubted)]
