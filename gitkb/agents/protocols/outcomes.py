"""Tells whether a shell command failed. Some agents give no exit status, and a pipe into `tail` hides it."""

import re

from gitkb.agents.events import Command, Event, Failure

_TAIL_CHARACTERS = 4000
_STATED_STATUS = r"(?im)^(?:exit code:?|process exited with code|command exited with code|<.* exit code) (-?\d{1,9})>?$"
_SIGNS_OF_FAILURE = (
    r"(?m)^(?:[\w.]*(?:Error|Exception)(?::|$)|(?:error|fatal|panic)(?:\[\w+\])?:|FAIL(?:ED)?\b|npm (?:ERR!|error)"
    r"|make\S*: \*\*\*)|\d\)?: (?:fatal )?error\b|\b[1-9]\d* (?:failed|failing)\b|: (?:command )?not found$"
)


def outcome(command: str, output: str, status: int | None = None) -> Command | Failure:
    if status is None:
        status = _stated_status(output)
    is_hidden = status is None or "|" in command
    if status or (is_hidden and _reads_as_failure(command, output)):
        return Failure(command, output)
    return Command(command)


def notable(result: Command | Failure) -> list[Event]:
    """Leaves out the success of a command that only looks around, as most do."""
    from gitkb.agents.shell import working_commands

    matters = isinstance(result, Failure) or "git" in result.text or working_commands(result.text)
    return [result] if matters else []


def _stated_status(output: str) -> int | None:
    stated = re.findall(_STATED_STATUS, f"{output[:300]}\n{output[-300:]}")
    return int(stated[-1]) if stated else None


def _reads_as_failure(command: str, output: str) -> bool:
    """A file or a log that is only printed may be full of errors."""
    from gitkb.agents.shell import working_commands

    return bool(working_commands(command) and re.search(_SIGNS_OF_FAILURE, output[-_TAIL_CHARACTERS:]))
