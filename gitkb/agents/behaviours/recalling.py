"""Picks the lessons to tell from those that a behaviour has found."""

from collections.abc import Callable

from gitkb.agents.deadline import in_time, recall_in_time
from gitkb.agents.reminders import MAX_LESSONS, reminder
from gitkb.agents.turn import Turn
from gitkb.recall.doubts.labels import with_doubts
from gitkb.recall.doubts.replacements import with_replacements
from gitkb.recall.index import Index
from gitkb.recall.model import Found
from gitkb.recall.selection import best_first, distinct

MAX_FILES = 20
CONSIDERED_PER_FILE = 100
# A file with many lessons gives its best ones over several visits, and then falls silent.
LESSONS_PER_FILE = 12

_RUNNERS_UP = 6  # To take the place of what is doubted or said twice.

Finder = Callable[[Index], list[Found]]


def remind(turn: Turn, find: Finder, most: int = MAX_LESSONS, *, in_libraries: Finder | None = None) -> str:
    """Words those of the `most` best lessons that the conversation has not heard."""

    def recall(index: Index) -> list[Found]:
        best = best_first(find(index))[: most + _RUNNERS_UP]
        chosen = list(distinct(with_doubts(index, best)))[:most]
        return list(with_replacements(index, chosen))

    ours = recall_in_time(turn.project, recall)
    if not in_libraries or not turn.project.library_paths:
        return reminder(ours, turn)
    from gitkb.recall.libraries import library_hits

    theirs = in_time(turn.project, lambda: library_hits(turn.project, in_libraries, ours)) or []
    return reminder(distinct([*ours, *theirs[:most]]) if theirs else ours, turn)
