"""Picks the lessons to tell from those that a behaviour has found."""

from collections.abc import Callable

from gitkb.agents.deadline import recall_in_time
from gitkb.agents.reminders import MAX_LESSONS, reminder
from gitkb.agents.turn import Turn
from gitkb.recall.doubts import with_doubts
from gitkb.recall.index import Index
from gitkb.recall.model import Found
from gitkb.recall.replacements import with_replacements
from gitkb.recall.selection import best_first, distinct

MAX_FILES = 20
CONSIDERED_PER_FILE = 100
# A file with many lessons gives its best ones over several visits, and then falls silent.
LESSONS_PER_FILE = 12

_RUNNERS_UP = 6  # To take the place of what is doubted or said twice.


def remind(turn: Turn, find: Callable[[Index], list[Found]], most: int = MAX_LESSONS) -> str:
    """Words those of the `most` best lessons that the conversation has not heard."""

    def recall(index: Index) -> list[Found]:
        best = best_first(find(index))[: most + _RUNNERS_UP]
        chosen = list(distinct(with_doubts(index, best)))[:most]
        return list(with_replacements(index, chosen))

    return reminder(recall_in_time(turn.project, recall), turn)
