"""Tells an agent that its edit brings a recorded mistake back, even if it has heard the lesson."""

from collections.abc import Iterator
from contextlib import suppress

from gitkb.agents.deadline import in_time
from gitkb.agents.events import FileEdit, Replacement
from gitkb.agents.reminders import MAX_LESSONS, caution
from gitkb.agents.turn import Turn
from gitkb.errors import GitkbError
from gitkb.guard.changes import MAX_FILE_BYTES, FileTexts, text_at
from gitkb.guard.checking import check_edit
from gitkb.recall.impact.log import note_caught, note_shown
from gitkb.store.project import Project
from gitkb.text.plain import unix_lines


def check_files(turn: Turn, files: list[FileEdit], *, is_made: bool) -> str:
    texts = list(_texts(turn, files, is_made=is_made))
    if not texts:
        return ""
    findings = in_time(turn.project, lambda: check_edit(turn.project, texts)) or []
    caught = [finding.lesson for finding in findings]
    # Unless they are claimed, the file's lessons, which come next, would repeat them.
    note_shown(turn.project, [lesson for lesson in caught[:MAX_LESSONS] if turn.conversation.claim([lesson])])
    if caught:
        note_caught(turn.project, caught, change=f"{turn.conversation.name} {texts}")
    return caution(findings)


def _texts(turn: Turn, files: list[FileEdit], *, is_made: bool) -> Iterator[FileTexts]:
    """Leaves out a file that is outside the repository, unreadable or too large."""
    for file in files:
        for path in turn.paths([file.path])[-1:]:  # Of a link, its target.
            with suppress(GitkbError, OSError):
                texts = _before_and_after(turn.project, path, file.replacements, is_made=is_made)
                if texts.before != texts.after and len(texts.after or "") <= MAX_FILE_BYTES:
                    yield texts


def _before_and_after(project: Project, path: str, replacements: list[Replacement], *, is_made: bool) -> FileTexts:
    on_disk = project.read_text(path, MAX_FILE_BYTES)
    if is_made and not _is_still_to_do(on_disk or "", replacements):
        before = _taken_back(on_disk or "", replacements)
        if before is None:
            before = text_at(project.repo, "HEAD", path)
        return FileTexts(path, before, on_disk or None)
    after = on_disk or ""
    for replacement in replacements:
        after = _applied(after, replacement)
    return FileTexts(path, on_disk, unix_lines(after) or None)


def _applied(text: str, replacement: Replacement) -> str:
    if replacement.old is None:
        return replacement.new
    old, new = unix_lines(replacement.old), replacement.new
    if not old:
        return text + new if text[-1:] in ("", "\n") else f"{text}\n{new}"
    if old in text:
        return text.replace(old, new, -1 if replacement.everywhere else 1)
    return _with_lines_replaced(text, old, new)


def _with_lines_replaced(text: str, old: str, new: str) -> str:
    """Agents apply a patch whose lines differ from the file's in the space around them, or in the last line end."""
    lines = text.split("\n")
    bare = [line.strip() for line in lines]
    wanted = [line.strip() for line in old.removesuffix("\n").split("\n")]
    for start, line in enumerate(bare):
        if line == wanted[0] and bare[start : start + len(wanted)] == wanted:
            lines[start : start + len(wanted)] = new.splitlines()
            break
    return "\n".join(lines)


def _is_still_to_do(text: str, replacements: list[Replacement]) -> bool:
    return any(old and old not in new and unix_lines(old) in text for old, new, _ in replacements)


def _taken_back(text: str, replacements: list[Replacement]) -> str | None:
    """Gives the text before an edit that has been made, or None where the event does not say enough."""
    for old, new, _ in reversed(replacements):
        if old is None or not new or text.count(unix_lines(new)) != 1:
            return None
        text = text.replace(unix_lines(new), unix_lines(old))
    return text if replacements else None
