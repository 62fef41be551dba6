"""What somebody about to touch or review something should know, within a budget of tokens."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from gitkb.errors import GitkbError
from gitkb.recall.anchors import anchored_to
from gitkb.recall.budget import estimate_tokens
from gitkb.recall.changes import names_before_staging, read_change
from gitkb.recall.doubts import with_doubts
from gitkb.recall.everyday import telling_words
from gitkb.recall.hits import Hit, as_hit
from gitkb.recall.index import Index, filter_labels
from gitkb.recall.model import WIKI, Entry, Found
from gitkb.recall.opening import open_index
from gitkb.recall.relevance import fitting
from gitkb.recall.selection import best_first, checked_category, distinct, matching, one_of
from gitkb.recall.settings import recall_settings
from gitkb.store.cache import uses_cache
from gitkb.store.fulltext.index import MAX_QUERY_CHARACTERS
from gitkb.store.pages import PHASES
from gitkb.store.project import Project
from gitkb.text.markdown import code, inline
from gitkb.text.plain import shorten

_HEADING = "## Lessons to keep in mind"
_MAX_STATEMENT = 600
_SHORTEST_STATEMENT = 40
_FEWEST_TOKENS_PER_HIT = 20
_MAX_HITS = 1000
_TEXT_HITS = 20
_NEAR_THE_BEST = 0.4
_LINES_AT_ONCE = 100


@uses_cache
def context(
    project: Project,
    paths: Iterable[str] = (),
    *,
    diff: str | None = None,
    text: str | None = None,
    phase: str | None = None,
    category: str | None = None,
    budget: int | None = None,
) -> list[Hit]:
    """Paths (relative to the root), a diff range and a text each add hits; with none of them, every lesson is one.

    The phase and the category then narrow the choice. `render_context` of the result stays within the budget.
    """
    phase, category = one_of(phase, PHASES, "phase"), checked_category(project, category)
    budget = recall_settings(project).budget if budget is None else budget
    if budget < 1:
        raise GitkbError(f"the budget must be above 0, not {budget}")
    index, paths = open_index(project), list(paths)
    if paths or diff is not None or text is not None:  # An empty variable in a script must not ask for everything.
        found = _merged(_gather(index, paths, diff, text, filter_labels(None, category)))
    else:
        found = [Found(entry, 1, _why_any(entry, phase)) for entry in index.entries().values() if entry.type != WIKI]

    def incidents_first(chosen: Iterable[Found]) -> list[Found]:
        return sorted(chosen, key=lambda each: phase == "impl" and each.entry.type != "incident")

    wanted = (each for each in found if category in (None, each.entry.category) and _suits(each.entry, phase))
    pool = incidents_first(best_first(wanted))[: min(budget // _FEWEST_TOKENS_PER_HIT + 10, _MAX_HITS)]
    return list(_within(budget, map(as_hit, distinct(incidents_first(with_doubts(index, pool))))))


def render_context(hits: Sequence[Hit]) -> str:
    """Markdown for a review prompt or a pull request's comment; empty when there is no hit."""
    return "\n".join([_HEADING, "", *map(_item, hits), ""]) if hits else ""


def _gather(
    index: Index, paths: list[str], diff: str | None, text: str | None, labels: Sequence[str]
) -> Iterator[Found]:
    added: list[str] = []
    paths = [*paths, *names_before_staging(index.project, paths)]
    if diff:
        changed, added = read_change(index.project, diff)
        paths = [*paths, *changed]
    yield from anchored_to(index, paths)
    in_code: dict[str, Found] = {}
    for start in range(0, len(added), _LINES_AT_ONCE):
        for found in fitting(index, "\n".join(added[start : start + _LINES_AT_ONCE]), labels, is_code=True):
            in_code.setdefault(found.entry.key, found._replace(score=found.score / 2, why=f"the change {found.why}"))
    yield from in_code.values()
    if text:
        matches = index.fulltext.search(
            " ".join(telling_words(text[:MAX_QUERY_CHARACTERS])) or text, _TEXT_HITS, labels=labels
        )
        for found, match in matching(index, matches):
            if (share := match.score / matches[0].score) >= _NEAR_THE_BEST:
                yield found._replace(score=share)


def _merged(found: Iterable[Found]) -> list[Found]:
    """An entry that was chosen for several reasons counts for all of them."""
    merged: dict[str, Found] = {}
    for each in found:
        if before := merged.get(each.entry.key):
            each = each._replace(score=before.score + each.score, why=f"{before.why}; {each.why}")
        merged[each.entry.key] = each
    return list(merged.values())


def _suits(entry: Entry, phase: str | None) -> bool:
    """Before there is code, an incident matters only if that is when it should have been caught."""
    return phase in (None, "impl") or entry.type != "incident" or phase in entry.phases


def _why_any(entry: Entry, phase: str | None) -> str:
    if phase and entry.type == "incident":
        return f"should be caught at {phase}" if phase in entry.phases else "went wrong before"
    return f"learned {entry.occurrences} times" if entry.occurrences > 1 else f"filed under {entry.category}"


def _within(budget: int, hits: Iterable[Hit]) -> Iterator[Hit]:
    left = budget - estimate_tokens(f"{_HEADING}\n\n")
    for place, whole in enumerate(hits):
        hit = _cut(whole, length := _MAX_STATEMENT)
        while place == 0 and _cost(hit) > left and length > _SHORTEST_STATEMENT:  # The best is worth having in part.
            hit = _cut(whole, length := length * 3 // 4)
        if (left := left - _cost(hit)) < 0:
            return
        yield hit


def _cut(hit: Hit, length: int) -> Hit:
    return replace(hit, statement=shorten(hit.statement, length), text=shorten(hit.text, length))


def _cost(hit: Hit) -> int:
    return max(estimate_tokens(f"{_item(hit)}\n"), estimate_tokens(hit.text))


def _item(hit: Hit) -> str:
    doubts = f" **Doubt:** {_quiet('; '.join(hit.doubt_reasons))}." if hit.doubts else ""
    place = code(hit.path) if hit.path else f"pending {code(hit.id)}"
    facts = [_quiet(hit.why), place, *([f"on branch {code(hit.branch)}"] if hit.branch else [])]
    return f"- **{hit.type.capitalize()}:** {_quiet(hit.statement)}{doubts}\n  ({'; '.join(facts)})"


def _quiet(text: str) -> str:
    """In a comment on a forge, a bare `@property` would notify whoever has that name."""
    return inline(re.sub(r"(`[^`]*`)|(?<!\w)@\w[\w./-]*", lambda found: found[1] or f"`{found[0]}`", text))
