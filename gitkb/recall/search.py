"""Ranked search over everything that can be recalled."""

from collections.abc import Sequence

from gitkb.errors import GitkbError
from gitkb.recall.doubts.labels import with_doubts
from gitkb.recall.doubts.replacements import with_replacements
from gitkb.recall.index import Index, filter_labels
from gitkb.recall.model import Found
from gitkb.recall.opening import open_index
from gitkb.recall.selection import checked_category, checked_type, each_once, found_matches
from gitkb.recall.words.closeness import closeness_to, joined
from gitkb.recall.words.passages import best_passage
from gitkb.store.cache import uses_cache
from gitkb.store.fulltext.index import MAX_QUERY_CHARACTERS, Match
from gitkb.store.project import Project

# Those just below the last place may pass one that a doubt marks down.
_RUNNERS_UP = 10
_RERANKED = 40
# Of the best score. Below it, a match shares only a word that nearly everything holds, such as the `py` of `pay.py`.
_LEAST_SHARE = 0.05
_COVERAGE_TO_TAKE_A_PLACE = 0.5


@uses_cache
def search(
    project: Project, query: str, *, kind: str | None = None, category: str | None = None, limit: int = 10
) -> list[Found]:
    if len(query) > MAX_QUERY_CHARACTERS:
        raise GitkbError(f"the query is over the limit of {MAX_QUERY_CHARACTERS:,} characters", hint="shorten it")
    if limit < 1:
        raise GitkbError(f"the limit must be above 0, not {limit}")
    labels = filter_labels(checked_type(kind), checked_category(project, category))
    index = open_index(project)
    ranked = with_doubts(index, _candidates(index, query, labels, limit + _RUNNERS_UP))
    if not labels:
        ranked = list(with_replacements(index, ranked))
    best = list(each_once(ranked))[:limit]
    ours = [_with_passage(index, found) for found in best]
    return _with_libraries(project, ours, query, labels, limit) if project.library_paths else ours


def _with_libraries(project: Project, ours: list[Found], query: str, labels: Sequence[str], limit: int) -> list[Found]:
    """Puts their hits last. If ours fill the list, theirs must hold much of the query to take the last few places."""
    from gitkb.recall.libraries import library_hits

    least_coverage = _COVERAGE_TO_TAKE_A_PLACE if len(ours) == limit else 0

    def find(index: Index) -> list[Found]:
        matches = _best_matches(index, query, labels, limit + _RUNNERS_UP)
        return [found for found, match in found_matches(index, matches) if match.coverage >= least_coverage]

    theirs = library_hits(project, find, ours)[: max(limit - len(ours), limit // 3)]
    return [*ours[: limit - len(theirs)], *theirs]


def _candidates(index: Index, query: str, labels: Sequence[str], limit: int) -> list[Found]:
    closeness = closeness_to(index, query)
    matches = _best_matches(index, query, labels, max(limit, _RERANKED) if closeness else limit)
    by_words = [found for found, _ in found_matches(index, matches)]
    return joined(index, by_words, closeness, labels)[:limit] if closeness else by_words


def _best_matches(index: Index, query: str, labels: Sequence[str], limit: int) -> list[Match]:
    matches = index.fulltext.search(query, max(limit, _RERANKED), labels=labels)
    strong = [match for match in matches if match.score >= _LEAST_SHARE * matches[0].score]
    reranked = index.fulltext.with_feedback(strong[:_RERANKED])
    return [*reranked, *strong[_RERANKED:]][:limit]


def _with_passage(index: Index, found: Found) -> Found:
    body = index.body(found.entry.key)
    return found._replace(passage=best_passage(body, found.words))
