"""Tells the lessons that fit a failed command's error."""

from collections.abc import Iterator
from functools import partial

from gitkb.agents.behaviours.recalling import remind
from gitkb.agents.events import Failure
from gitkb.agents.turn import Turn
from gitkb.recall.words.error_output import error_lines
from gitkb.recall.words.relevance import fitting


def on_failure(turn: Turn, failure: Failure) -> Iterator[str]:
    find = partial(fitting, text=error_lines(failure.error))
    yield remind(turn, find, in_libraries=find)
