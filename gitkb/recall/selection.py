"""Steps that search, context and the agent hook share: checking filters, naming matches and dropping repeats."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from gitkb.errors import GitkbError
from gitkb.recall.index import Index
from gitkb.recall.model import BACKGROUND, Found
from gitkb.store.config import TYPES
from gitkb.store.fulltext.index import Match
from gitkb.store.fulltext.terms import search_terms
from gitkb.store.project import Project

# The share of their terms that near-duplicates have in common. A word put for another may change the subject.
_ALIKE_WITH_WORDS_ADDED = 0.65
_ALIKE_WITH_WORDS_REPLACED = 0.8
_WORDS_NAMED = 6


def checked_type(kind: str | None) -> str | None:
    return one_of(kind, (*TYPES, *BACKGROUND), "type")


def checked_category(project: Project, category: str | None) -> str | None:
    return one_of(category, project.config.categories, "category")


def one_of(value: str | None, choices: Collection[str], noun: str) -> str | None:
    """Gives the choice that `value` names in any letter case, or None if it is empty."""
    if not value:
        return None
    choice = value.strip().lower()
    if choice not in choices:
        raise GitkbError(f"'{value}' is not a {noun}", hint=f"choose one of: {', '.join(choices)}")
    return choice


def found_matches(index: Index, matches: Sequence[Match]) -> Iterator[tuple[Found, Match]]:
    """Pairs each full-text match with its entry."""
    entries = index.entries([match.key for match in matches])
    for match in matches:
        if match.key in entries:
            words = match.words
            yield Found(entries[match.key], match.score, why_words_match(words), words=words), match


def why_words_match(words: Sequence[str]) -> str:
    # A lone Japanese character says little beside a word.
    telling = [word for word in words if len(word) > 1] or words
    return f"matches {', '.join(telling[:_WORDS_NAMED])}"


def best_first(found: Iterable[Found]) -> list[Found]:
    """Sorts by score, and among equals by what was learned most often, and then most lately."""
    return sorted(found, key=lambda each: (each.score, each.entry.occurrences, each.entry.date), reverse=True)


def each_once(found: Iterable[Found]) -> Iterator[Found]:
    """Leaves out twins: two branches that flushed the same lesson leave two pages for it."""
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
        alike = (other for other, other_terms in shown if _are_alike(terms, other_terms))
        if all(_contradicts(statement, other) for other in alike):
            shown.append((statement, terms))
            yield each


def _are_alike(one: set[str], other: set[str]) -> bool:
    all_terms = one | other
    if not all_terms:
        return False
    only_adds_words = one <= other or other <= one
    least_share = _ALIKE_WITH_WORDS_ADDED if only_adds_words else _ALIKE_WITH_WORDS_REPLACED
    return len(one & other) >= least_share * len(all_terms)


def _contradicts(one: str, other: str) -> bool:
    from gitkb.text.opposites import contradicts

    return contradicts(one, other)
