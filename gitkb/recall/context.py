"""What somebody about to touch or review something should know, within a budget of tokens."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from gitkb.errors import GitkbError
from gitkb.lessons.pages.details import guess_phase
from gitkb.recall.budget import estimate_tokens
from gitkb.recall.code.anchors import anchored_to
from gitkb.recall.code.changes import Change, names_before_staging, read_change
from gitkb.recall.code.regions import split_line_numbers
from gitkb.recall.doubts.labels import with_doubts
from gitkb.recall.doubts.replacements import with_replacements
from gitkb.recall.hits import Hit, as_hit
from gitkb.recall.index import Index, filter_labels
from gitkb.recall.model import BACKGROUND, Entry, Found
from gitkb.recall.opening import open_index
from gitkb.recall.selection import best_first, checked_category, distinct, found_matches, one_of
from gitkb.recall.settings import recall_settings
from gitkb.recall.words.everyday import telling_words
from gitkb.recall.words.relevance import fitting
from gitkb.store.background import Background
from gitkb.store.cache import uses_cache
from gitkb.store.config import PHASES
from gitkb.store.fulltext.index import MAX_QUERY_CHARACTERS
from gitkb.store.project import Project
from gitkb.text.markdown import code, without_mentions
from gitkb.text.plain import shorten

_HEADING = "## Lessons to keep in mind"
_MAX_STATEMENT = 600
_SHORTEST_STATEMENT = 40
_RUNNERS_UP = 5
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

    A path may end in `:LINE` or `:FIRST-LAST`.
    The phase and the category then narrow the choice. `render_context` of the result stays within the budget.
    """
    phase = one_of(phase, PHASES, "phase")
    category = checked_category(project, category)
    if budget is None:
        budget = recall_settings(project).budget
    if budget < 1:
        raise GitkbError(f"the budget must be above 0, not {budget}")
    reading = Background(lambda: read_change(project, diff)) if diff else None
    index = open_index(project)
    change = reading.result() if reading else None
    paths = list(paths)
    if paths or diff is not None or text is not None:  # An empty variable in a script must not ask for everything.
        found = _merged(_gather(index, paths, change, text, filter_labels(None, category)))
    else:
        found = _every_lesson(index, phase)
    wanted = [each for each in found if category in (None, each.entry.category) and _suits(each.entry, phase)]

    # Doubts cost time, so they are worked out only for as many as could fit.
    shortlist = _in_phase_order(best_first(wanted), phase)[:_MAX_HITS]
    shortlist = shortlist[: _count_within(budget, shortlist) + _RUNNERS_UP]
    ranked = _in_phase_order(with_doubts(index, shortlist), phase)
    chosen: Iterable[Found] = with_replacements(index, distinct(ranked))
    if text and project.library_paths:
        from gitkb.recall.libraries import library_hits

        labels = filter_labels(None, category)
        theirs = library_hits(project, lambda library: list(_matching_text(library, text, labels)), ranked)
        chosen = [*chosen, *(each for each in theirs if _suits(each.entry, phase))]
    return list(_within(budget, map(as_hit, chosen)))


def render_context(hits: Sequence[Hit]) -> str:
    """Writes Markdown for a review prompt or a pull request's comment; empty when there is no hit."""
    if not hits:
        return ""
    return "\n".join([_HEADING, "", *map(_list_item, hits), ""])


def _gather(
    index: Index, paths: list[str], change: Change | None, text: str | None, labels: Sequence[str]
) -> Iterator[Found]:
    paths, regions = split_line_numbers(index.project, paths)
    paths += names_before_staging(index.project, paths)
    added: list[str] = []
    if change:
        paths += change.paths
        regions += change.regions
        added = change.added
    if regions:
        from gitkb.recall.code.ranking import near_lines

        yield from near_lines(index, paths, regions, _fitting_code(index, added, labels))
    else:
        yield from anchored_to(index, paths)
    if text:
        yield from _matching_text(index, text, labels)


def _fitting_code(index: Index, lines: Sequence[str], labels: Sequence[str]) -> list[Found]:
    by_key: dict[str, Found] = {}
    for start in range(0, len(lines), _LINES_AT_ONCE):
        batch = "\n".join(lines[start : start + _LINES_AT_ONCE])
        for found in fitting(index, batch, labels, is_code=True):
            by_key.setdefault(found.entry.key, found._replace(why=f"the change {found.why}"))
    return list(by_key.values())


def _matching_text(index: Index, text: str, labels: Sequence[str]) -> Iterator[Found]:
    query = " ".join(telling_words(text[:MAX_QUERY_CHARACTERS])) or text
    matches = index.fulltext.search(query, _TEXT_HITS, labels=labels)
    for found, match in found_matches(index, matches):
        share_of_best = match.score / matches[0].score
        if share_of_best >= _NEAR_THE_BEST:
            yield found._replace(score=share_of_best)


def _every_lesson(index: Index, phase: str | None) -> list[Found]:
    lessons = [entry for entry in index.entries().values() if entry.type not in BACKGROUND]
    return [Found(entry, 1, _general_reason(entry, phase)) for entry in lessons]


def _merged(found: Iterable[Found]) -> list[Found]:
    """An entry that was chosen for several reasons counts for all of them."""
    merged: dict[str, Found] = {}
    for each in found:
        earlier = merged.get(each.entry.key)
        if earlier:
            each = each._replace(score=earlier.score + each.score, why=f"{earlier.why}; {each.why}")
        merged[each.entry.key] = each
    return list(merged.values())


def _in_phase_order(found: list[Found], phase: str | None) -> list[Found]:
    """Puts incidents first while code is being written."""
    if phase != "impl":
        return found
    return sorted(found, key=lambda each: each.entry.type != "incident")


def _suits(entry: Entry, phase: str | None) -> bool:
    """Before there is code, an incident matters only if that is when it should have been caught."""
    if phase in (None, "impl") or entry.type != "incident":
        return True
    return phase in (entry.phases or [guess_phase(entry.text or entry.title)])


def _general_reason(entry: Entry, phase: str | None) -> str:
    if phase and entry.type == "incident":
        return f"should be caught at {phase}" if phase in entry.phases else "went wrong before"
    return f"learned {entry.occurrences} times" if entry.occurrences > 1 else f"filed under {entry.category}"


def _count_within(budget: int, found: Sequence[Found]) -> int:
    """Tells how far down the list the budget reaches, if nothing is doubted."""
    positions = {each.entry.key: position for position, each in enumerate(found)}
    tokens_left = budget
    for each in distinct(found):
        tokens_left -= _cost(_cut(as_hit(each), _MAX_STATEMENT))
        if tokens_left < 0:
            return positions[each.entry.key] + 1
    return len(found)


def _within(budget: int, hits: Iterable[Hit]) -> Iterator[Hit]:
    tokens_left = budget - estimate_tokens(f"{_HEADING}\n\n")
    for rank, whole in enumerate(hits):
        # The best is worth having in part.
        hit = _cut_to_fit(whole, tokens_left) if rank == 0 else _cut(whole, _MAX_STATEMENT)
        tokens_left -= _cost(hit)
        if tokens_left < 0:
            return
        yield hit


def _cut_to_fit(whole: Hit, tokens: int) -> Hit:
    length = _MAX_STATEMENT
    hit = _cut(whole, length)
    while _cost(hit) > tokens and length > _SHORTEST_STATEMENT:
        length = length * 3 // 4
        hit = _cut(whole, length)
    return hit


def _cut(hit: Hit, length: int) -> Hit:
    return replace(hit, statement=shorten(hit.statement, length), text=shorten(hit.text, length))


def _cost(hit: Hit) -> int:
    return max(estimate_tokens(f"{_list_item(hit)}\n"), estimate_tokens(hit.text))


def _list_item(hit: Hit) -> str:
    lesson = f"**{hit.type.capitalize()}:** {without_mentions(hit.statement)}"
    if hit.doubts:
        reasons = "; ".join(hit.doubt_reasons)
        lesson += f" **Doubt:** {without_mentions(reasons)}."
    place = code(hit.path) if hit.path else f"pending {code(hit.id)}"
    facts = [without_mentions(hit.why), place]
    if hit.branch:
        facts.append(f"on branch {code(hit.branch)}")
    if hit.repository:
        facts.append(f"in the repository {code(hit.repository)}")
    return f"- {lesson}\n  ({'; '.join(facts)})"
