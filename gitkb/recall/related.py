"""Which entries belong together. Nothing stores this, so that no page depends on another."""

from collections import Counter
from collections.abc import Collection, Sequence

from gitkb.recall.model import Entry
from gitkb.text.similarity import SimilarityIndex, profile

# A file that more lessons than this are about does not make any two of them related.
_MAX_SHARING_A_FILE = 20
_SHARED_FILE = 400  # Beside the similarity of their words, which is out of 1,000.


def related(entries: Sequence[Entry], keys: Collection[str] | None = None, limit: int = 5) -> dict[str, list[Entry]]:
    """By key, the entries most like each of `entries` (or those with `keys`) in their words and their files."""
    wanted = {number for number, entry in enumerate(entries) if keys is None or entry.key in keys}
    scores: dict[int, Counter[int]] = {number: Counter() for number in wanted}
    profiles = {number: profile(entry.statement) for number, entry in enumerate(entries)}
    for one, other, score in SimilarityIndex(profiles).pairs(sorted(wanted)):
        scores[one][other] += score
        if other in scores:
            scores[other][one] += score
    by_file: dict[str, list[int]] = {}
    for number, entry in enumerate(entries):
        for path in entry.anchors:
            by_file.setdefault(path, []).append(number)
    for one in wanted:
        for sharing in (by_file[path] for path in entries[one].anchors):
            for other in sharing if len(sharing) <= _MAX_SHARING_A_FILE else ():
                scores[one][other] += _SHARED_FILE // max(len(entries[one].anchors), len(entries[other].anchors))
    return {entries[one].key: _best(entries, one, scores[one], limit) for one in sorted(wanted)}


def _best(entries: Sequence[Entry], one: int, scores: Counter[int], limit: int) -> list[Entry]:
    others = sorted(scores, key=lambda other: (-scores[other], other))
    return [entries[other] for other in others if entries[other].id != entries[one].id][:limit]
