"""Which entries belong together. Nothing stores this, so that no page depends on another."""

from collections import Counter
from collections.abc import Collection, Sequence

from gitkb.recall.model import Entry
from gitkb.text.similarity import SimilarityIndex, profile

# A file that more lessons than this are about does not make any two of them related.
_MAX_SHARING_A_FILE = 20
_SHARED_FILE = 400  # Beside the similarity of their words, which is out of 1,000.


# Entries go by their position in the list. For each one that was asked about, this holds the score of every other.
_Scores = dict[int, Counter[int]]


def related(entries: Sequence[Entry], keys: Collection[str] | None = None, limit: int = 5) -> dict[str, list[Entry]]:
    """Gives, by key, the entries most like each of `entries` (or those with `keys`) in their words and their files."""
    scores: _Scores = {}
    for position, entry in enumerate(entries):
        if keys is None or entry.key in keys:
            scores[position] = Counter()
    _score_words(entries, scores)
    _score_files(entries, scores)
    return {entries[one].key: _best(entries, one, scores[one], limit) for one in scores}


def _score_words(entries: Sequence[Entry], scores: _Scores) -> None:
    profiles = {position: profile(entry.statement) for position, entry in enumerate(entries)}
    for one, other, score in SimilarityIndex(profiles).pairs(list(scores)):
        scores[one][other] += score
        if other in scores:
            scores[other][one] += score


def _score_files(entries: Sequence[Entry], scores: _Scores) -> None:
    positions_by_file: dict[str, list[int]] = {}
    for position, entry in enumerate(entries):
        for path in entry.anchors:
            positions_by_file.setdefault(path, []).append(position)
    for one in scores:
        for path in entries[one].anchors:
            sharing = positions_by_file[path]
            if len(sharing) > _MAX_SHARING_A_FILE:
                continue
            for other in sharing:
                anchor_count = max(len(entries[one].anchors), len(entries[other].anchors))
                scores[one][other] += _SHARED_FILE // anchor_count


def _best(entries: Sequence[Entry], one: int, scores: Counter[int], limit: int) -> list[Entry]:
    ranked = sorted(scores, key=lambda other: (-scores[other], other))
    others = [entries[other] for other in ranked if entries[other].id != entries[one].id]
    return others[:limit]
