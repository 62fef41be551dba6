"""Adds up, for each lesson, how often it was shown, caught a change, or had to be learned again."""

from collections import Counter
from dataclasses import dataclass

from gitkb.recall.impact.log import CAUGHT, SHOWN, read_notes
from gitkb.recall.impact.repeats import count_repeats
from gitkb.recall.model import BACKGROUND, Found
from gitkb.recall.opening import open_index
from gitkb.recall.selection import each_once
from gitkb.recall.settings import recall_settings
from gitkb.store.cache import uses_cache
from gitkb.store.project import Project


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
    index = open_index(project)
    indexed = index.entries().values()
    entries = [found.entry for found in each_once(Found(entry) for entry in indexed if entry.type not in BACKGROUND)]
    notes = list(read_notes(project))
    shown = Counter(note.lesson for note in notes if note.kind == SHOWN)
    catches = {(note.lesson, note.change) for note in notes if note.kind == CAUGHT}
    caught = Counter(lesson for lesson, _ in catches)
    repeats = count_repeats(index, entries)
    lessons = []
    for entry in entries:
        ids = {entry.id, *entry.lessons}
        times_shown = sum(shown[id_] for id_ in ids)
        times_caught = sum(caught[id_] for id_ in ids)
        lessons.append(LessonImpact(entry.id, entry.statement, times_shown, times_caught, repeats[entry.key]))
    lessons.sort(key=lambda lesson: (-lesson.caught, -lesson.repeated, -lesson.shown, lesson.text))
    return Impact(lessons, notes[0].day if notes else None, recall_settings(project).impact)
