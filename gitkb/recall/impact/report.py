"""Adds up, for each lesson, how often it was shown, caught a change, or had to be learned again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from gitkb.recall.impact.log import CAUGHT, SHOWN, read_notes
from gitkb.recall.model import BACKGROUND, Entry, Found
from gitkb.recall.opening import open_index
from gitkb.recall.selection import each_once
from gitkb.recall.settings import recall_settings
from gitkb.store.cache import uses_cache
from gitkb.store.clusters import cluster
from gitkb.store.fulltext.terms import search_terms
from gitkb.store.project import Project
from gitkb.text.opposites import contradicts

_LEAST_SHARED = 0.4  # Of the shorter lesson's terms.


@dataclass(frozen=True)
class LessonImpact:
    id: str
    text: str
    shown: int  # To an agent.
    caught: int  # Changes that undid its fix or matched its guard.
    repeated: int  # Times that it was learned again, in these words or like them.


@dataclass(frozen=True)
class Impact:
    lessons: list[LessonImpact]  # Those that caught most come first, then the repeated, then the most shown.
    since: str | None  # The day on which the log starts.
    recording: bool


@uses_cache
def impact(project: Project) -> Impact:
    indexed = open_index(project).entries().values()
    entries = [found.entry for found in each_once(Found(entry) for entry in indexed if entry.type not in BACKGROUND)]
    notes = list(read_notes(project))
    shown = Counter(note.lesson for note in notes if note.kind == SHOWN)
    catches = {(note.lesson, note.change) for note in notes if note.kind == CAUGHT}
    caught = Counter(lesson for lesson, _ in catches)
    repeats = _repeats(entries)
    lessons = []
    for entry in entries:
        ids = {entry.id, *entry.lessons}
        times_shown = sum(shown[id_] for id_ in ids)
        times_caught = sum(caught[id_] for id_ in ids)
        lessons.append(LessonImpact(entry.id, entry.statement, times_shown, times_caught, repeats[entry.key]))
    lessons.sort(key=lambda lesson: (-lesson.caught, -lesson.repeated, -lesson.shown, lesson.text))
    return Impact(lessons, notes[0].day if notes else None, recall_settings(project).impact)


def _repeats(entries: Sequence[Entry]) -> dict[str, int]:
    """A later lesson that says much the same counts for the first, unless it says the opposite."""
    repeats = {entry.key: entry.occurrences - 1 for entry in entries}
    by_statement = {entry.statement: entry for entry in entries if entry.lessons and entry.date}
    for group in cluster(list(by_statement)):
        first, *others = sorted((by_statement[statement] for statement in group), key=_first_learned)
        for other in others:
            if _first_learned(other) > _first_learned(first) and _say_the_same(first.statement, other.statement):
                repeats[first.key] += 1
    return repeats


def _say_the_same(one: str, other: str) -> bool:
    """Being grouped is not enough, since two lessons on one subject are grouped too."""
    shorter, longer = sorted((set(search_terms(text)) for text in (one, other)), key=len)
    return len(shorter & longer) >= _LEAST_SHARED * len(shorter) and not contradicts(one, other)


def _first_learned(entry: Entry) -> str:
    return min((origin.date for origin in entry.origins if origin.date), default=entry.date)
