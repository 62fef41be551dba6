"""Groups the patterns that recur, and names each group. Cached, so that a commit redoes only the groups it changes."""

import json
import sqlite3
from collections import Counter
from hashlib import sha256
from typing import NamedTuple

from gitkb.lessons.skills.tallies import Tally, database, tallies_with_texts
from gitkb.store.cache import uses_cache, writing
from gitkb.store.clusters import update_groups
from gitkb.store.project import Project

_NAME_WORDS = 5
# Looking for a conflict compares every pair, so only this many of the oldest and of the newest wordings take part.
_COMPARED = 30


class Theme(NamedTuple):
    """The patterns that make one candidate. Its lists stay packed, since a hook reads every theme for one line each."""

    name: str
    category: str
    occurrences: int
    specs: str  # One to a line, in order.
    members: str  # As JSON.
    conflict: bool

    def wordings(self) -> list[list[str]]:
        """Gives the id and text of each pattern, the oldest wording first."""
        wordings: list[list[str]] = json.loads(self.members)
        return wordings


@uses_cache
def recurring_themes(project: Project) -> list[Theme]:
    db = database(project)
    if db.execute("SELECT 1 FROM changed_texts").fetchone():
        with writing(db):
            _catch_up(db)
    return list(map(Theme._make, db.execute(f"SELECT {', '.join(Theme._fields)} FROM themes")))


def _catch_up(db: sqlite3.Connection) -> None:
    changed = {text for (text,) in db.execute("SELECT text FROM changed_texts")}
    stated: dict[str, str | None] = {}
    for tally in tallies_with_texts(db, changed):
        stated[tally.text] = stated.get(tally.text) or tally.category
    groups = update_groups(db, stated, removed=changed - stated.keys())

    leader_of = {text: leader for leader, texts in groups.items() for text in texts}
    members: dict[int, list[Tally]] = {leader: [] for leader in groups}
    for tally in tallies_with_texts(db, leader_of):
        members[leader_of[tally.text]].append(tally)
    for leader, tallies in members.items():
        db.execute("DELETE FROM themes WHERE leader = ?", (leader,))
        offered = _without_secrets(tallies) if _recurs(tallies) else []
        if _recurs(offered):
            db.execute("INSERT INTO themes VALUES (?, ?, ?, ?, ?, ?, ?)", (leader, *theme_of(offered)))
    db.execute("DELETE FROM changed_texts")


def _recurs(tallies: list[Tally]) -> bool:
    return sum(tally.occurrences for tally in tallies) > 1


def _without_secrets(tallies: list[Tally]) -> list[Tally]:
    from gitkb.text.secrets import find_secret

    return [tally for tally in tallies if not find_secret(tally.text)]


def theme_of(tallies: list[Tally]) -> Theme:
    """Takes the patterns oldest first."""
    from gitkb.lessons.categories import guess_category

    texts = list(dict.fromkeys(tally.text for tally in tallies))
    age = {text: position for position, text in enumerate(texts)}
    members = sorted(tallies, key=lambda tally: age[tally.text])
    stated_categories = [tally.category for tally in members if tally.category]
    category = stated_categories[0] if stated_categories else guess_category("\n".join(texts))
    specs = {spec for tally in members for spec in tally.specs.split("\n")}
    return Theme(
        name=_name(texts) or f"{category}-pattern-{short_hash(members[0].id)}",
        category=category,
        occurrences=sum(tally.occurrences for tally in members),
        specs="\n".join(sorted(specs)),
        members=json.dumps([[tally.id, tally.text] for tally in members]),
        conflict=bool(first_conflict(texts)),
    )


def short_hash(lesson_id: str) -> str:
    return sha256(lesson_id.encode()).hexdigest()[:6]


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
