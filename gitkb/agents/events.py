"""What a coding agent can do, in terms that belong to no agent. A path is absolute, or relative to the call's `cwd`."""

from typing import Any, NamedTuple


class Start(NamedTuple):
    """A conversation begins or is taken up again."""

    has_forgotten: bool = False  # It was cleared or compacted, so what it was told has left its context.


class Prompt(NamedTuple):
    """A person has asked for something."""

    text: str


class FileRead(NamedTuple):
    path: str
    lines: range | None = None  # Counted from 1, and perhaps past the file's end. None is the whole file.


class Read(NamedTuple):
    """The agent reads files, with a tool or through the shell."""

    files: list[FileRead]


class Replacement(NamedTuple):
    old: str | None  # None when `new` is the whole file, and empty when it is added at no known place.
    new: str
    everywhere: bool = False


class FileEdit(NamedTuple):
    path: str
    replacements: list[Replacement]  # In order. Empty if the agent's tool does not say what changes.


class Edit(NamedTuple):
    """The agent changes, creates or deletes files."""

    files: list[FileEdit]
    is_made: bool = False  # Some agents listen only afterwards, when the disk already holds the new text.


class Command(NamedTuple):
    """A shell command has succeeded."""

    text: str


class Failure(NamedTuple):
    """A shell command has failed."""

    command: str
    error: str


class Stop(NamedTuple):
    """The agent is about to hand back to the person. An answer keeps it going."""


class Report(NamedTuple):
    """A subagent has finished. An answer would keep it going."""

    text: str
    role: str


Event = Start | Prompt | Read | Edit | Command | Failure | Stop | Report


class Call(NamedTuple):
    """One run of the hook."""

    events: list[Event]
    session: str
    cwd: str
    subagent: str = ""
    is_heard: bool = True  # False where the agent ignores answers, so that one must wait for a later call.
    own_reply: dict[str, Any] | None = None  # What the protocol answers by itself, to a call with no events.
