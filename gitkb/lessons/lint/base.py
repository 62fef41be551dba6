"""Rules that compare a page with the rest of the base."""

import shlex
from collections.abc import Iterator

from gitkb.git.command import line_joined, literal
from gitkb.lessons.lint.scope import Scope
from gitkb.lessons.state.catalog import pages_holding, settled_ids
from gitkb.store.config import DISCARDS_DIR
from gitkb.store.lint import Problem


def twin_pages(scope: Scope) -> Iterator[Problem]:
    if not scope.pages:
        return
    holders = pages_holding(scope.project, {id_ for page in scope.pages for id_ in page.lessons})
    in_scope = {page.path for page in scope.pages}
    for page in scope.pages:
        others = ((id_, path) for id_ in page.lessons for path in holders.get(id_, ()) if path != page.path)
        for id_, path in others:
            # Of two twins in scope, only the later one is reported.
            if (path < page.path or path not in in_scope) and scope.exists(path):
                hint = f"join them: gitkb fold {shlex.join([path, page.path])}"
                yield Problem(page.path, f"lesson {id_} is also on {path}", hint=hint)
                break


def removed_pages(scope: Scope) -> Iterator[Problem]:
    before = {id_: page.path for page in scope.pages_before() for id_ in page.lessons}
    at_risk = before.keys() - {id_ for page in scope.pages for id_ in page.lessons}
    if not at_risk:
        return
    settled = _settled_in_index(scope, at_risk) if scope.staged else settled_ids(scope.project)
    for id_ in sorted(at_risk - settled):
        message = f"lesson {id_} was removed without a discard, so the next flush brings it back"
        yield Problem(before[id_], message, hint=f"restore the page, or retire the lesson: gitkb discard {id_}")


def _settled_in_index(scope: Scope, ids: set[str]) -> set[str]:
    options = ("--cached", "-F", "-h", "-o", "--no-color", "--no-line-number", "--no-column", "-f", "-")
    search = scope.project.repo.git.attempt(
        "grep", *options, "--", literal(scope.config.pages_dir), stdin=line_joined(ids)
    )
    discarded = {id_ for id_ in ids if scope.exists(f"{DISCARDS_DIR}/{id_}.md")}
    return discarded.union(search.stdout.decode().split())
