"""Opens a conversation with how to tag a lesson, and the titles of those that there are."""

from collections.abc import Iterator

from gitkb.agents.deadline import recall_in_time
from gitkb.agents.events import Start
from gitkb.agents.reminders import MAX_TITLES, titles
from gitkb.agents.turn import Turn
from gitkb.recall.overview import most_important
from gitkb.wiki.briefing import baseline_summary

_RUNNERS_UP = 10  # To take the place of those that are no longer true.
_HOW_TO_TAG = (
    "This repository keeps lessons in its commit messages, and gitkb brings them back when they matter.\n"
    "A lesson is a closing line of the message: `Knowledge: [PATTERN] what to do and why` "
    "(or [INCIDENT] for what went wrong, [REFERENCE] for a fact worth keeping)."
)


def on_start(turn: Turn, start: Start) -> Iterator[str]:
    turn.conversation.forget_old_ones()
    if start.has_forgotten:
        turn.conversation.forget()
    yield _HOW_TO_TAG
    yield baseline_summary(turn.project) or ""
    found = recall_in_time(turn.project, lambda index: most_important(index, MAX_TITLES + _RUNNERS_UP))
    if found and turn.conversation.claim(["titles"]):  # One that is resumed still has them.
        yield titles(found)
