"""Steps that search, context and the agent hook share: checking filters, naming matches and dropping repeats."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from gitkb.errors import GitkbError
from gitkb.recall.index import Index
from gitkb.recall.model import WIKI, Found
from gitkb.store.config import TYPES
from gitkb.store.fulltext.index import Match
from gitkb.store.fulltext.terms import search_terms
from gitkb.store.project import Project

# The share of their terms that near-duplicates have in common. A word put for another may change the subject.
_WITH_WORDS_ADDED, _WITH_WORDS_REPLACED = 0.65, 0.8
_WORDS_NAMED = 6


def checked_type(kind: str | None) -> str | None:
    return one_of(kind, (*TYPES, WIKI), "type")


def checked_category(project: Project, category: str | None) -> str | None:
    return one_of(category, project.config.categories, "category")


def one_of(value: str | None, choices: Collection[str], noun: str) -> str | None:
    if value and value.strip().lower() not in choices:
        raise GitkbError(f"'{value}' is not a {noun}", hint=f"choose one of: {', '.join(choices)}")
    return value.strip().lower() if value else None


def matching(index: Index, matches: Sequence[Match]) -> Iterator[tuple[Found, Match]]:
    entries = index.entries([match.key for match in matches])
    for match in matches:
        if match.key in entries:
            yield Found(entries[match.key], match.score, matches_words(match.words), words=match.words), match


def matches_words(words: Sequence[str]) -> str:
    # A lone Japanese character says little beside a word.
    telling = [word for word in words if len(word) > 1] or words
    return f"matches {', '.join(telling[:_WORDS_NAMED])}"


def best_first(found: Iterable[Found]) -> list[Found]:
    """Among equals, what was learned most often, and then most lately."""
    return sorted(found, key=lambda each: (each.score, each.entry.occurrences, each.entry.date), reverse=True)


def each_once(found: Iterable[Found]) -> Iterator[Found]:
    """Two branches that flushed the same lesson leave two pages for it."""
    shown: set[str] = set()
    for each in found:
        if not shown.issuperset(each.entry.ids):
            shown.update(each.entry.ids)
            yield each


def distinct(found: Iterable[Found]) -> Iterator[Found]:
    """Leaves out what says nearly the same as an earlier one. What contradicts it is no repeat."""
    shown: list[tuple[str, set[str]]] = []
    for each in each_once(found):
        statement = each.entry.statement
        terms = set(search_terms(statement))
        alike = (other for other, held in shown if _are_alike(terms, held))
        if all(_contradicts(statement, other) for other in alike):
            shown.append((statement, terms))
            yield each


def _are_alike(one: set[str], other: set[str]) -> bool:
    least = _WITH_WORDS_ADDED if one <= other or other <= one else _WITH_WORDS_REPLACED
    return len(one & other) >= least * len(one | other) > 0


def _contradicts(one: str, other: str) -> bool:
    from gitkb.text.opposites import contradicts

    return contradicts(one, other)
