"""Tells what a tool call does from its arguments, whose names differ less between agents than the tools' own."""

from gitkb.agents.events import Edit, Event, Failure, FileEdit, FileRead, Read, Replacement
from gitkb.agents.protocols.fields import Fields
from gitkb.agents.protocols.outcomes import outcome

_PATH = ("file_path", "filePath", "notebook_path", "path", "absolute_path")
_OLD = ("old_string", "oldString", "old_str")
_NEW = ("new_string", "newString", "new_str")
_INSERTED = ("new_str", "insert_text", "code")  # Of a tool that quotes no old text.
_CONTENT = ("content", "contents", "file_text")
_DEFAULT_LINES = 2000  # What a read that names only its first line gives.


def file_events(arguments: Fields, *, is_made: bool = False) -> list[Event]:
    """Gives the read or the edit that a tool call amounts to, if any."""
    edits = _edits(arguments)
    if edits:
        return [Edit(edits, is_made)]
    reads = _reads(arguments)
    return [Read(reads)] if reads else []


def finished_tool_events(arguments: Fields, output: str, status: int | None = None) -> list[Event]:
    """Gives all that a tool call did, for an agent that listens only once the call is over."""
    command = shell_command(arguments)
    if not command:
        return file_events(arguments, is_made=True)
    result = outcome(command, output, status)
    events = file_events(arguments, is_made=True)
    if isinstance(result, Failure):  # A patch has not been applied, but `cat a.py; make` has printed the file.
        events = [event for event in events if isinstance(event, Read)]
    return [*events, result]


def shell_command(arguments: Fields) -> str:
    if arguments.text(*_PATH):  # Some editors take a `command` too, such as "view".
        return ""
    return arguments.text("command", "cmd")


def _edits(arguments: Fields) -> list[FileEdit]:
    path = arguments.text(*_PATH)
    if not path:
        return _edits_of_several_files(arguments)
    if arguments.has(*_CONTENT):
        return [FileEdit(path, [Replacement(None, arguments.text(*_CONTENT))])]
    steps = [arguments, *map(Fields, arguments.values("edits"))]
    replacements = [_replacement(step) for step in steps if step.has(*_OLD)]
    if replacements or arguments.has("new_source"):
        return [FileEdit(path, replacements)]
    if arguments.has(*_INSERTED):
        return [FileEdit(path, [Replacement("", arguments.text(*_INSERTED))])]
    return []


def _edits_of_several_files(arguments: Fields) -> list[FileEdit]:
    patch = arguments.text("command", "input", "patch", "patchText")
    if "*** Begin Patch" in patch:
        from gitkb.agents.protocols.patches import patch_edits

        return patch_edits(patch)
    by_path: dict[str, list[Replacement]] = {}
    for step in map(Fields, arguments.values("replacements")):
        by_path.setdefault(step.text(*_PATH), []).append(_replacement(step))
    return [FileEdit(path, replacements) for path, replacements in by_path.items()]


def _replacement(step: Fields) -> Replacement:
    everywhere = step.says("replace_all", "replaceAll", "allow_multiple")
    return Replacement(step.text(*_OLD) or None, step.text(*_NEW), everywhere)


def _reads(arguments: Fields) -> list[FileRead]:
    path = arguments.text(*_PATH)
    if path:
        return [FileRead(path, _lines(arguments))]
    command = shell_command(arguments)
    if command:
        from gitkb.agents.protocols.shell_reads import files_read

        return files_read(command, arguments.text("workdir", "dir_path", "working_directory"))
    return [FileRead(path) for path in arguments.values("files") + arguments.values("include") if isinstance(path, str)]


def _lines(arguments: Fields) -> range | None:
    first = arguments.number("offset", "start_line", "startLine")
    last = arguments.number("end_line", "endLine")
    count = arguments.number("limit")
    match arguments.values("view_range"):
        case [int(start), int(end)]:
            first, last = start, end
    if first is None and last is None and count is None:
        return None
    first = max(first or 1, 1)
    if last is not None and last >= first:
        return range(first, last + 1)
    return range(first, first + max(count or _DEFAULT_LINES, 1))
