"""Ranks the lessons of some files by the lines in question, then by recency, shared names and severity."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date

from gitkb.recall.code.anchors import anchored_to
from gitkb.recall.code.fixes import entry_fixes, sweep_fixes
from gitkb.recall.code.nearness import Nearness, nearness_by_key
from gitkb.recall.code.regions import Region
from gitkb.recall.index import Index
from gitkb.recall.index.anchors import sweeps_of
from gitkb.recall.model import WIKI, Entry, Found
from gitkb.store.background import Background
from gitkb.store.fulltext.terms import search_terms, terms_of
from gitkb.text.file_kinds import is_beside_the_code

# What each sign adds to the logarithm of a lesson's odds. They come from fits to the commits that authors cite.
_ANCHORED = 1.6
_ON_ITS_LINES = 1.3
_CLOSEST = 1.0
_SHARE_NEAR = 3.4
_RESTORES = 1.0
_IDENTIFIERS = 1.9
_TITLE_WORDS = 0.9
_FILES_IN_COMMON = 0.35
_FEW_FILES = 0.2
_AGE = -0.43
# These are not fitted, and settle near ties.
_INCIDENT = 0.2
_SEVERITY = {"critical": 0.6, "high": 0.3, "low": -0.2}

_TEMPERATURE = 2  # Flattens the odds into scores, so that a doubt or a match of the task's text can still tell.
_MAX_FIXES_READ = 150  # Of the latest lessons. Older ones are ranked without their lines.
_MAX_IDENTIFIERS = 200
_MAX_ENTRIES_WITH_IDENTIFIER = 40
_RARE_ENOUGH_ALONE = 0.5  # As when two lessons hold the identifier.
_SWEEP_SCORE = 0.2  # As if it had 25 anchors.
_UNDATED_WEEKS = 26
_WORD = r"[A-Za-z_]\w{3,80}"


def near_lines(
    index: Index, paths: Sequence[str], regions: Sequence[Region], others: Iterable[Found] | None = None
) -> list[Found]:
    """Gives the lessons of `paths`, and of sweeps that wrote the lines in question, with scores up to 1.

    Given `others`, which were found by their words, it also takes those of other files that share a rare identifier.
    """
    anchored = {each.entry.key: each for each in anchored_to(index, paths)}
    if not index.current:
        return list(anchored.values())
    nearness = _nearness(index, regions, [each.entry for each in anchored.values()])
    for key, entry in index.entries(nearness.keys() - anchored.keys()).items():
        anchored[key] = Found(entry, _SWEEP_SCORE)

    signs = _Signs(index, paths, regions)
    unanchored = {} if others is None else signs.sharing_rare_identifiers() | {each.entry.key: each for each in others}
    candidates = unanchored | anchored
    newest = max((_day(each.entry) or 0 for each in candidates.values()), default=0)
    ranked = []
    for key, found in candidates.items():
        near = nearness.get(key, Nearness())
        odds = _of_nearness(near) + signs.of_words(found.entry) + _of_lesson(found.entry, newest)
        if key in anchored:
            odds += signs.of_files(found)
        ranked.append(found._replace(score=odds, why=near.why or found.why))
    best = max((found.score for found in ranked), default=0)
    return [found._replace(score=math.exp((found.score - best) / _TEMPERATURE)) for found in ranked]


def _nearness(index: Index, regions: Sequence[Region], entries: Sequence[Entry]) -> dict[str, Nearness]:
    """A sweep says little about its files, so it counts only where its code is at or close to the lines."""
    regions = [region for region in regions if region.spans]
    if not regions:
        return {}
    latest = sorted(entries, key=lambda entry: (entry.date, entry.key))[-_MAX_FIXES_READ:]
    paths = [region.path for region in regions]
    keys_by_sweep = sweeps_of(index, paths)
    sweeps = Background(lambda: sweep_fixes(index.project.repo, keys_by_sweep, paths))
    fixes = entry_fixes(index, latest)
    measured = nearness_by_key(regions, fixes | sweeps.result())
    return {key: near for key, near in measured.items() if key in fixes or near.why}


def _of_nearness(near: Nearness) -> float:
    on_or_near = _ON_ITS_LINES * near.on_its_lines + _CLOSEST * near.closest + _SHARE_NEAR * near.share
    return on_or_near + _RESTORES * near.restores


def _of_lesson(entry: Entry, newest_day: int) -> float:
    """Age counts from the newest candidate, so that no answer depends on the clock."""
    day = _day(entry)
    weeks = _UNDATED_WEEKS if day is None else (newest_day - day) / 7
    return _AGE * math.log1p(weeks) + _INCIDENT * (entry.type == "incident") + _SEVERITY.get(entry.severity, 0)


def _day(entry: Entry) -> int | None:
    try:
        return date.fromisoformat(entry.date[:10]).toordinal()
    except ValueError:
        return None


class _Signs:
    """What the files and the words of the code in question say for a lesson."""

    def __init__(self, index: Index, paths: Sequence[str], regions: Sequence[Region]) -> None:
        self._index = index
        self._paths = set(paths)
        self._renames = index.renames()
        self._entry_count = index.fulltext.document_count()
        self._rarity_by_term: dict[str, float] = {}
        code = "\n".join(line for region in regions for line in region.code())
        words = list(dict.fromkeys(re.findall(_WORD, code)))
        self._terms = {term for word in words for term in terms_of(word)}
        self._identifier_shares: dict[str, float] = defaultdict(float)
        self._identifiers: dict[str, list[str]] = {}
        for word in [word for word in words if re.search("[^_]_+[^_]|[a-z][A-Z]", word)][:_MAX_IDENTIFIERS]:
            self._note_identifier(word)

    def of_files(self, anchored: Found) -> float:
        shared = self._paths.intersection(self._renames.get(path, path) for path in anchored.entry.anchors)
        in_common = math.log(max(len(shared), 1) / len(self._paths))
        is_only_beside_code = bool(shared) and all(map(is_beside_the_code, shared))
        odds = _ANCHORED + _FILES_IN_COMMON * (in_common - is_only_beside_code)
        return odds + _FEW_FILES * math.log(anchored.score)

    def of_words(self, entry: Entry) -> float:
        identifiers = math.sqrt(min(self._identifier_shares.get(entry.key, 0), 2))
        rarity = sum(self._rarity(term) for term in sorted(self._terms.intersection(search_terms(entry.title))))
        return _IDENTIFIERS * identifiers + _TITLE_WORDS * math.log1p(rarity / 5)

    def sharing_rare_identifiers(self) -> dict[str, Found]:
        keys = [key for key, share in self._identifier_shares.items() if share >= _RARE_ENOUGH_ALONE]
        found = {}
        for key, entry in self._index.entries(keys).items():
            if entry.type != WIKI:
                found[key] = Found(entry, why=f"the code names {', '.join(self._identifiers[key][:3])}")
        return found

    def _note_identifier(self, word: str) -> None:
        """Shares one vote among the entries that hold it whole."""
        for term in terms_of(word)[:1]:
            keys = self._index.fulltext.keys_holding(term, _MAX_ENTRIES_WITH_IDENTIFIER)
            for key in keys:
                self._identifier_shares[key] += 1 / len(keys)
                self._identifiers.setdefault(key, []).append(word)

    def _rarity(self, term: str) -> float:
        if term not in self._rarity_by_term:
            holders = self._index.fulltext.count_holding(term)
            self._rarity_by_term[term] = math.log(self._entry_count / max(holders, 1))
        return self._rarity_by_term[term]
