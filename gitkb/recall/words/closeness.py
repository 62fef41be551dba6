"""Holds a query against every entry by meaning, where a model is switched on."""

from collections.abc import Mapping, Sequence

from gitkb.recall.index import Index, filter_labels
from gitkb.recall.model import Entry, Found
from gitkb.store.meaning.choice import meaning_if_usable, open_meaning

CLOSE_IN_MEANING = "close in meaning"

_RELATED = 0.25  # An entry that shares no word with a query is a hit from here on.
_MEANING_WEIGHT = 2.5  # Of a closeness of 1, where the best match by words has 1.


def closeness_to(index: Index, query: str) -> dict[str, float]:
    """Gives each entry's closeness by key. It leaves out what no model can judge, which without one is everything."""
    meaning = meaning_if_usable(index.project)
    return meaning.closeness(query, _gists(index)) if meaning else {}


def joined(
    index: Index, by_words: Sequence[Found], closeness: Mapping[str, float], labels: Sequence[str]
) -> list[Found]:
    """Ranks by words and meaning together, and adds the entries with these labels that only their meaning finds."""
    found = {each.entry.key: each for each in by_words}
    related = [key for key in closeness if closeness[key] >= _RELATED and key not in found]
    for key, entry in index.entries(related).items():
        if set(labels) <= set(filter_labels(entry.type, entry.category)):
            found[key] = Found(entry, why=CLOSE_IN_MEANING)
    best_by_words = max((each.score for each in by_words), default=1)
    best_by_meaning = max(closeness.values())
    ranked = []
    for key, each in found.items():
        share = each.score / best_by_words
        # What the model cannot read is taken to be as close as its words say.
        meaning = closeness.get(key, share * best_by_meaning)
        ranked.append(each._replace(score=share + _MEANING_WEIGHT * max(meaning, 0)))
    return sorted(ranked, key=lambda each: -each.score)


def prepare_meaning(index: Index, *, may_download: bool) -> None:
    """Has the model read every entry now, so that no question has to wait for that."""
    meaning = open_meaning(index.project, may_download=may_download)
    if meaning:
        meaning.vectors(_gists(index))


def _gists(index: Index) -> dict[str, str]:
    return {key: _gist(index, entry) for key, entry in index.entries().items()}


def _gist(index: Index, entry: Entry) -> str:
    """A lesson's page also holds hashes and code, which only blur its meaning."""
    if not entry.lessons:
        return f"{entry.title}. {index.body(entry.key)}"
    subjects = [origin.subject for origin in entry.origins[:1] if origin.subject]
    return ". ".join([*subjects, entry.statement])
