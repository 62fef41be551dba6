"""Rules for pages that say the same thing, or the opposite. They use the scores that find skill candidates."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from gitkb.git.memo import once_per_state
from gitkb.lessons.lint.scope import Scope
from gitkb.lessons.state.catalog import load_pages
from gitkb.store.lint import Problem
from gitkb.store.pages import Page
from gitkb.store.project import Project
from gitkb.text.plain import shorten
from gitkb.text.secrets import redact

# Scores out of 1,000. Both are far above what makes a candidate, because a warning interrupts somebody.
_SAME_SUBJECT = 600
_NEAR_DUPLICATE = 750
_MIN_OVERLAP = 0.45


class _Likeness(NamedTuple):
    page: Page
    other: Page
    score: int
    disagree: bool


def near_duplicates(scope: Scope) -> Iterator[Problem]:
    for page, other in _closest(scope, _NEAR_DUPLICATE, disagree=False):
        pair = shlex.join([other.path, page.path])
        hint = f"join them: gitkb fold {pair}; or, if they differ, link one to the other"
        yield Problem(page.path, f"this says nearly the same as {other.path}", hint=hint)


def contradictions(scope: Scope) -> Iterator[Problem]:
    for page, other in _closest(scope, _SAME_SUBJECT, disagree=True):
        # Two incidents can both have happened.
        if page.type != "incident":
            message = f'this may contradict {other.path}: "{shorten(redact(other.title), 80)}"'
            hint = "discard the one that no longer holds; or, if both do, link one to the other and say when"
            yield Problem(page.path, message, hint=hint)


def _closest(scope: Scope, least: int, *, disagree: bool) -> Iterator[tuple[Page, Page]]:
    """Yields one finding for each page at most, so that a hundred alike give a hundred and not five thousand."""
    reported = set()
    for found in _likenesses(scope.project, scope):
        if found.score >= least and found.disagree == disagree and found.page.path not in reported:
            reported.add(found.page.path)
            yield found.page, found.other


@once_per_state
def _likenesses(project: Project, scope: Scope) -> list[_Likeness]:
    if not scope.pages:
        return []
    from gitkb.text.opposites import contradicts
    from gitkb.text.similarity import SimilarityIndex, profile

    in_scope = {page.path for page in scope.pages}
    rest = [page for page in load_pages(project) if page.path not in in_scope and scope.exists(page.path)]
    pages = [*rest, *scope.pages]
    index = SimilarityIndex({number: profile(page.wordings[0]) for number, page in enumerate(pages)})
    found = []
    # Each pair comes with its later page first.
    for one, other, score in index.pairs(range(len(rest), len(pages)), _MIN_OVERLAP):
        page, earlier = pages[one], pages[other]
        if score >= _SAME_SUBJECT and page.type == earlier.type and not _already_related(page, earlier):
            found.append(_Likeness(page, earlier, score, contradicts(page.wordings[0], earlier.wordings[0])))
    return sorted(found, key=lambda likeness: (-likeness.score, likeness.other.path))


def _already_related(page: Page, other: Page) -> bool:
    """Twins have a rule of their own, and a link shows that somebody has seen both."""
    linked = f"{other.stem}.md" in page.body or f"{page.stem}.md" in other.body
    return linked or not set(page.lessons).isdisjoint(other.lessons)
