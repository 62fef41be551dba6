"""Opens a conversation with how to tag a lesson."""

from collections.abc import Iterator

from gitkb.agents.events import Start
from gitkb.agents.turn import Turn
from gitkb.wiki.briefing import baseline_summary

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
