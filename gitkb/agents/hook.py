"""Answers one run of an agent's hook. Saying nothing is the usual answer."""

import json
import zlib
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import TYPE_CHECKING, Any

from gitkb.agents.events import Call, Command, Edit, Event, Failure, Prompt, Read, Report, Start, Stop
from gitkb.agents.protocols.fields import Fields
from gitkb.errors import GitkbError

if TYPE_CHECKING:
    from gitkb.agents.turn import Turn

MAX_EVENT_BYTES = 32 << 20


def answer(
    data: bytes, agent: str = "claude", *, before_recall: Callable[[], object] | None = None
) -> dict[str, Any] | None:
    """Gives the JSON object to print, if there is anything to say. A call with no event opens no repository."""
    protocol = import_module(f"gitkb.agents.protocols.{agent}")
    fields = _parsed(data)
    call: Call = protocol.read(fields)
    if not call.events:
        return call.own_reply
    if before_recall and not all(isinstance(event, Command | Stop) for event in call.events):
        before_recall()
    from gitkb.agents.turn import Turn

    turn = Turn.of(call, agent)
    paragraphs: list[str] = []
    for event in call.events:
        for paragraph in _behave(turn, event):
            if paragraph and _is_first_to_say(turn, paragraph):
                paragraphs.append(paragraph)
    text = _due_now(turn, call, paragraphs)
    return protocol.reply(fields, text) if text else None


def _is_first_to_say(turn: "Turn", paragraph: str) -> bool:
    """An agent that also loads another's settings runs two hooks, and should hear each thing from one."""
    conversation = turn.conversation
    name = f"said {zlib.crc32(paragraph.encode(errors='replace'))}"
    return conversation.claim_note(name, turn.agent) or conversation.note(name) in ("", turn.agent)


def _due_now(turn: "Turn", call: Call, paragraphs: list[str]) -> str:
    """Holds back what the agent would not hear at this call, and adds it to the next answer that it does hear."""
    text = "".join(f"{paragraph}\n" for paragraph in paragraphs)
    if not call.is_heard:
        turn.conversation.add_note("held", text)
        return ""
    if not isinstance(call.events[0], Stop):  # It is not worth keeping the agent going for.
        text = turn.conversation.note("held") + text
        turn.conversation.drop_note("held")
    return text.rstrip("\n")


def _parsed(data: bytes) -> Fields:
    if len(data) > MAX_EVENT_BYTES:
        from gitkb.store.files import size_label

        raise GitkbError(f"the event is over the limit of {size_label(MAX_EVENT_BYTES)}")
    try:
        return Fields(json.loads(data.decode("utf-8-sig", "replace")))
    except (ValueError, RecursionError) as error:
        raise GitkbError(f"the event is not valid JSON: {error}") from error


def _behave(turn: "Turn", event: Event) -> Iterator[str]:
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
            from gitkb.agents.behaviours.asking import note_failure
            from gitkb.agents.behaviours.failure import on_failure

            note_failure(turn, event)
            yield from on_failure(turn, event)
        case Command():
            from gitkb.agents.behaviours.asking import on_command

            yield from on_command(turn, event)
        case Stop():
            from gitkb.agents.behaviours.asking import on_stop

            yield from on_stop(turn)
        case Report():
            from gitkb.agents.behaviours.report import on_report

            on_report(turn, event)
