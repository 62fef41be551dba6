"""Answers one run of an agent's hook. Saying nothing is the usual answer."""

import json
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from gitkb.agents.events import Edit, Event, Failure, Prompt, Read, Report, Start
from gitkb.agents.protocols.fields import Fields
from gitkb.agents.turn import Turn
from gitkb.errors import GitkbError
from gitkb.store.files import size_label

MAX_EVENT_BYTES = 32 << 20


def answer(data: bytes, agent: str = "claude") -> dict[str, Any] | None:
    """Gives the JSON object to print, if there is anything to say."""
    protocol = import_module(f"gitkb.agents.protocols.{agent}")
    fields = _parsed(data)
    call = protocol.read(fields)
    if not call.events:
        return None
    turn = Turn.of(call)
    paragraphs = [paragraph for event in call.events for paragraph in _behave(turn, event) if paragraph]
    return protocol.reply(fields, "\n".join(paragraphs)) if paragraphs else None


def _parsed(data: bytes) -> Fields:
    if len(data) > MAX_EVENT_BYTES:
        raise GitkbError(f"the event is over the limit of {size_label(MAX_EVENT_BYTES)}")
    try:
        return Fields(json.loads(data.decode("utf-8-sig", "replace")))
    except (ValueError, RecursionError) as error:
        raise GitkbError(f"the event is not valid JSON: {error}") from error


def _behave(turn: Turn, event: Event) -> Iterator[str]:
    """Imports only the behaviour that is called for, since imports are most of the hook's time."""
    match event:
        case Start():
            from gitkb.agents.behaviours.start import on_start

            yield from on_start(turn, event)
        case Prompt():
            from gitkb.agents.behaviours.prompt import on_prompt

            yield from on_prompt(turn, event)
        case Read():
            from gitkb.agents.behaviours.read import on_read

            yield from on_read(turn, event)
        case Edit():
            from gitkb.agents.behaviours.edit import on_edit

            yield from on_edit(turn, event)
        case Failure():
            from gitkb.agents.behaviours.failure import on_failure

            yield from on_failure(turn, event)
        case Report():
            from gitkb.agents.behaviours.report import on_report

            on_report(turn, event)
