"""Counts how often each lesson had to be learned again. It would rather miss a repeat than invent one."""

from collections.abc import Iterator, Sequence

from gitkb.git.command import line_joined
from gitkb.git.repository import Repository
from gitkb.recall.doubts.labels import NO_LONGER_TRUE, find_doubts
from gitkb.recall.index import Index
from gitkb.recall.model import Entry
from gitkb.recall.words.everyday import telling_words
from gitkb.recall.words.relevance import words_among
from gitkb.store.clusters import cluster
from gitkb.store.fulltext.terms import search_terms
from gitkb.text.opposites import contradicts

_LEAST_SHARED_WORDS = 4  # A lesson with fewer must share them all.
_LEAST_SHARE = 0.5  # Of the shorter lesson's words.


def count_repeats(index: Index, entries: Sequence[Entry]) -> dict[str, int]:
    """Gives the count by key. A later lesson that says much the same counts for the first."""
    alike = {entry.key: [entry] for entry in entries}
    for first, later in _rewordings(index, entries):
        alike[first.key].append(later)
    repeats = {}
    for key, (first, *others) in alike.items():
        count = first.occurrences - 1 + len(others)
        if count:
            count -= _echoing_merges(index.project.repo, [first, *others])
        repeats[key] = max(count, 0)
    return repeats


def _rewordings(index: Index, entries: Sequence[Entry]) -> Iterator[tuple[Entry, Entry]]:
    """What follows a reverted or superseded lesson corrects it, however much of it it quotes."""
    by_statement = {entry.statement: entry for entry in entries if entry.lessons and entry.date}
    for group in cluster(list(by_statement)):
        members = sorted((by_statement[statement] for statement in group), key=_first_learned)
        doubts = find_doubts(index, members)
        standing = [entry for entry in members if NO_LONGER_TRUE.isdisjoint(doubts[entry.key])]
        for later in members:
            first = next((entry for entry in standing if _is_repeated_by(entry, later)), None)
            if first:
                yield first, later


def _is_repeated_by(first: Entry, later: Entry) -> bool:
    """Being grouped is not enough: "Validate the email on signup" is grouped with "Validate the phone on signup"."""
    if _first_learned(first) >= _first_learned(later):
        return False
    shorter, longer = sorted((first.statement, later.statement), key=lambda text: len(telling_words(text)))
    words = telling_words(shorter)
    shared = words_among(words, set(search_terms(longer)))
    needed = max(min(len(words), _LEAST_SHARED_WORDS), _LEAST_SHARE * len(words), 1)
    return len(shared) >= needed and not contradicts(shorter, longer)


def _first_learned(entry: Entry) -> str:
    return min((origin.date for origin in entry.origins if origin.date), default=entry.date)


def _echoing_merges(repo: Repository, entries: Sequence[Entry]) -> int:
    """Counts the merges that only restate a commit which they brought in, as a pull request's title does."""
    commits = {origin.commit for entry in entries for origin in entry.origins}
    if len(commits) < 2:
        return 0
    options = ("--no-walk", "--merges", "--ignore-missing", "--stdin")
    merges = repo.git.text("rev-list", *options, stdin=line_joined(commits), env={"GIT_NO_LAZY_FETCH": "1"})
    count = 0
    for merge in merges.split():
        brought_in = repo.git.text("rev-list", f"{merge}^@", f"^{merge}^").split()
        count += not commits.isdisjoint(brought_in)
    return count
