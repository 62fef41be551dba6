"""Skill candidates: patterns, pending and flushed alike, that recur."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable
from hashlib import sha256
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from gitkb.lessons.skills.decided import decided_members, member_key
from gitkb.lessons.skills.tallies import Tally, pattern_tallies
from gitkb.store.cache import get_state, set_state, uses_cache, writing
from gitkb.store.clusters import SCHEMA, cluster
from gitkb.store.project import Project

if TYPE_CHECKING:
    from gitkb.lessons.records import Candidate

_NAME_WORDS = 5
# Looking for a conflict compares every pair, so only this many of the oldest and of the newest wordings take part.
_COMPARED = 30


class Group(NamedTuple):
    """The patterns that make one candidate."""

    name: str
    category: str
    occurrences: int
    specs: list[str]
    members: list[Tally]
    conflict: bool


class _Theme(NamedTuple):
    """What follows from a group's texts alone, and can therefore be cached."""

    texts: list[str]
    name: str
    category: str
    conflict: bool


def find_candidates(project: Project) -> list["Candidate"]:
    return as_candidates(candidate_groups(project))


def as_candidates(groups: Iterable[Group]) -> list["Candidate"]:
    from gitkb.lessons.records import Candidate, Wording
    from gitkb.text.secrets import redact_label

    candidates = []
    for group in groups:
        lessons = [Wording(tally.id, tally.text) for tally in group.members]
        specs = [redact_label(spec) for spec in group.specs]  # A wording that holds a secret joins no group.
        candidates.append(Candidate(group.name, group.category, group.occurrences, specs, lessons, group.conflict))
    return candidates


def candidate_groups(project: Project) -> list[Group]:
    """Finds the candidates that nobody has approved or rejected, the most frequent first."""
    # A hand-written page has an id of its own, and may have a lesson's very words for its title.
    by_text: dict[str, list[Tally]] = {}
    stated: dict[str, str] = {}
    repeated = []
    for tally in sorted(pattern_tallies(project), key=attrgetter("since", "id")):
        if tally.occurrences > 1 or tally.text in by_text:
            repeated.append(tally.text)
        if tally.category:
            stated.setdefault(tally.text, tally.category)
        by_text.setdefault(tally.text, []).append(tally)
    if len(by_text) < 2 and not repeated:
        return []
    themes = _themes(project, list(by_text), stated, list(dict.fromkeys(repeated)))
    decided = decided_members(project) if themes else set()
    candidates = []
    for theme in themes:
        members = [tally for text in theme.texts for tally in by_text[text]]
        if decided and any(member_key(tally.id) in decided for tally in members):
            continue
        if sum(tally.occurrences for tally in members) > 1:
            candidates.append(_group(project, theme, members))
    return sorted(_with_unique_names(candidates), key=lambda candidate: (-candidate.occurrences, candidate.name))


def single_candidate(project: Project, tally: Tally) -> "Candidate":
    """Makes a candidate of one pattern, which somebody wants as a skill although it has not recurred."""
    (candidate,) = as_candidates([_group(project, _theme([tally.text]), [tally])])
    return candidate


def _group(project: Project, theme: _Theme, members: list[Tally]) -> Group:
    stated_categories = [tally.category for tally in members if tally.category]
    category = stated_categories[0] if stated_categories else theme.category
    name = theme.name or f"{category}-pattern-{_short_hash(members[0])}"
    if project.config.reserved_prefix_of(name):
        name = f"apply-{name}"

    specs: set[str] = set()
    for tally in members:
        specs.update(tally.specs.split("\n"))
    occurrences = sum(tally.occurrences for tally in members)
    return Group(name, category, occurrences, sorted(specs), members, theme.conflict)


@uses_cache
def _themes(project: Project, texts: list[str], stated: dict[str, str], repeated: list[str]) -> list[_Theme]:
    db = project.cache.database("clusters", SCHEMA)
    basis = sha256(json.dumps([texts, stated, repeated]).encode()).hexdigest()
    stored_basis, *rows = json.loads(get_state(db, "themes") or '[""]')
    themes = [_Theme(*row) for row in rows]
    if stored_basis == basis:
        return themes
    known = {tuple(theme.texts): theme for theme in themes}
    with writing(db):
        groups = _cluster_texts(db, texts, stated, repeated)
        themes = [known.get(tuple(group)) or _theme(group) for group in groups]
        set_state(db, "themes", json.dumps([basis, *themes]))
    return themes


def _cluster_texts(
    db: sqlite3.Connection, texts: list[str], stated: dict[str, str], repeated: list[str]
) -> list[list[str]]:
    """Gives each group's texts, oldest first. A text that was repeated word for word needs no company."""
    age = {text: position for position, text in enumerate(texts)}
    groups = [sorted(group, key=age.__getitem__) for group in cluster(texts, stated, db)]
    grouped = {text for group in groups for text in group}
    return groups + [[text] for text in repeated if text not in grouped]


def _theme(texts: list[str]) -> _Theme:
    from gitkb.lessons.categories import guess_category
    from gitkb.text.secrets import find_secret

    texts = [text for text in texts if not find_secret(text)]
    if not texts:
        return _Theme([], "", "", conflict=False)
    return _Theme(texts, _name(texts), guess_category("\n".join(texts)), bool(first_conflict(texts)))


def first_conflict(texts: list[str]) -> tuple[str, str] | None:
    from itertools import combinations

    from gitkb.text.opposites import contradicts

    compared = dict.fromkeys(texts[:_COMPARED] + texts[-_COMPARED:])
    return next((pair for pair in combinations(compared, 2) if contradicts(*pair)), None)


def _name(texts: list[str]) -> str:
    """Picks the words of the oldest wording that the others share most. Gives nothing when too few are ASCII."""
    from gitkb.lessons.categories import glossed
    from gitkb.text.tokens import NEGATIONS, VAGUE_WORDS, slug, terms, word_terms

    texts_with_term: Counter[str] = Counter()
    for text in texts:
        texts_with_term.update(set(terms(glossed(text))))

    oldest = texts[0]
    words = list(dict.fromkeys(slug(glossed(oldest), 200).split("-")))
    weights = {}
    for word in words:
        its_terms = word_terms(word)
        if its_terms and word not in VAGUE_WORDS:
            weights[word] = texts_with_term[its_terms[0]]
    fewest_words = 1 if oldest.isascii() else 2
    if len(weights) < fewest_words:
        return ""

    most_shared = sorted(weights, key=lambda word: -weights[word])[:_NAME_WORDS]
    return slug(" ".join(word for word in words if word in most_shared or word in NEGATIONS))


def _with_unique_names(groups: list[Group]) -> list[Group]:
    uses = Counter(group.name for group in groups)
    renamed = []
    for group in groups:
        if uses[group.name] > 1:
            group = group._replace(name=f"{group.name}-{_short_hash(group.members[0])}")
        renamed.append(group)
    return renamed


def _short_hash(lesson: Tally) -> str:
    return sha256(lesson.id.encode()).hexdigest()[:6]
