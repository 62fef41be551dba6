"""Answers one Claude Code hook event. Saying nothing is the usual answer."""

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from gitkb.agents.conversation import Conversation
from gitkb.agents.deadline import recall_in_time
from gitkb.agents.reminders import MAX_LESSONS, reminder
from gitkb.agents.settings import agent_settings
from gitkb.errors import GitkbError
from gitkb.recall.anchors import anchored_to
from gitkb.recall.doubts import with_doubts
from gitkb.recall.index import Index
from gitkb.recall.model import Found
from gitkb.recall.selection import best_first, distinct
from gitkb.store.files import size_label
from gitkb.store.fulltext.index import MAX_QUERY_CHARACTERS
from gitkb.store.project import MAX_PATH_LENGTH, Project

MAX_EVENT_BYTES = 32 << 20
FILE_TOOLS = ("Read", "Edit", "MultiEdit", "Write", "NotebookEdit")

# A file with many lessons gives its best ones over several visits, and then falls silent.
_LESSONS_PER_FILE = 12
_CONSIDERED_PER_FILE = 100
_MAX_FILES_PER_PROMPT = 20
_RUNNERS_UP = 6  # To take the place of what is doubted or said twice.
_HOW_TO_TAG = (
    "This repository keeps lessons in its commit messages, and gitkb brings them back when they matter.\n"
    "A lesson is a closing line of the message: `Knowledge: [PATTERN] what to do and why` "
    "(or [INCIDENT] for what went wrong, [REFERENCE] for a fact worth keeping)."
)


class Event:
    """A field that is missing or of another type reads as empty, so a later protocol cannot break the hook."""

    def __init__(self, fields: object) -> None:
        self._fields: Mapping[str, Any] = fields if isinstance(fields, dict) else {}

    def __getitem__(self, name: str) -> str:
        value = self._fields.get(name)
        return value if isinstance(value, str) else ""

    def part(self, name: str) -> "Event":
        return Event(self._fields.get(name))

    def says(self, name: str) -> bool:
        return self._fields.get(name) is True


def answer(data: bytes) -> dict[str, Any] | None:
    """The JSON object to print, if there is anything to say."""
    if len(data) > MAX_EVENT_BYTES:
        raise GitkbError(f"the event is over the limit of {size_label(MAX_EVENT_BYTES)}")
    try:
        event = Event(json.loads(data.decode("utf-8-sig", "replace")))
    except (ValueError, RecursionError) as error:
        raise GitkbError(f"the event is not valid JSON: {error}") from error
    name = event["hook_event_name"]
    told = HANDLERS[name](_project(event), event) if name in HANDLERS else ""
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": told}} if told else None


def _project(event: Event) -> Project:
    """`cwd` follows the agent into a worktree, and also out of the repository, to which the session still belongs."""
    try:
        return Project.open(event["cwd"] or None)
    except GitkbError:
        if started_in := os.environ.get("CLAUDE_PROJECT_DIR"):
            return Project.open(started_in)
        raise


def _on_start(project: Project, event: Event) -> str:
    from gitkb.wiki.briefing import baseline_summary

    conversation = _conversation(project, event)
    conversation.forget_old_ones()
    if event["source"] in ("clear", "compact"):  # What it was told has left its context.
        conversation.forget()
    return "\n".join(filter(None, [_HOW_TO_TAG, baseline_summary(project)]))


def _on_file(project: Project, event: Event) -> str:
    tool_input = event.part("tool_input")
    file = os.path.join(event["cwd"] or project.root, tool_input["file_path"] or tool_input["notebook_path"])
    if len(file) > MAX_PATH_LENGTH or "\0" in file or os.path.isdir(file):
        return ""
    project = _worktree_holding(project, file)
    if not (paths := _inside(project, [file, os.path.realpath(file)])):
        return ""
    return _remind(project, event, lambda index: anchored_to(index, paths, _CONSIDERED_PER_FILE), _LESSONS_PER_FILE)


def _worktree_holding(project: Project, file: str) -> Project:
    """An agent may edit another worktree's files by their full paths. Another repository has no say in its context."""
    folders = Path(os.path.realpath(file)).parents
    top = next((folder for folder in folders if os.path.exists(folder / ".git")), project.root)
    with suppress(GitkbError):
        if top != project.root and (other := Project.open(top)).repo.common_dir == project.repo.common_dir:
            return other
    return project


def _inside(project: Project, files: Iterable[str]) -> list[str]:
    paths = []
    for file in files:
        with suppress(GitkbError):
            paths.append(project.relative(file))
    return paths


def _on_prompt(project: Project, event: Event) -> str:
    from gitkb.recall.relevance import fitting

    prompt = event["prompt"]
    if "://" in prompt:
        from gitkb.wiki.inbox import note_urls

        note_urls(project, prompt)
    # A file given with @ is read with no tool, and so with no event of its own.
    paths = _inside(project, _files_named(prompt[:MAX_QUERY_CHARACTERS], {event["cwd"], str(project.root)} - {""}))
    return _remind(
        project, event, lambda index: [*fitting(index, prompt), *anchored_to(index, paths, _CONSIDERED_PER_FILE)]
    )


def _files_named(prompt: str, folders: Iterable[str]) -> list[str]:
    """A name may be followed by a line number, or by Japanese with no space between."""
    words = [*re.findall(r"[\w./-]+", prompt, re.ASCII), *re.findall(r"""[^\s@`'"(),;:#?!]+""", prompt)]
    names = dict.fromkeys(name for word in words if "." in (name := word.rstrip(".")) or f"@{name}" in prompt)
    files = (os.path.join(folder, name) for name in names for folder in folders)
    return list(filter(os.path.isfile, files))[:_MAX_FILES_PER_PROMPT]


def _on_failure(project: Project, event: Event) -> str:
    from gitkb.recall.error_output import error_lines
    from gitkb.recall.relevance import fitting

    if event.says("is_interrupt"):
        return ""
    return _remind(project, event, lambda index: fitting(index, error_lines(event["error"])))


def _on_subagent_stop(project: Project, event: Event) -> str:
    """Says nothing, since an answer to this event would keep the subagent running."""
    if agent_settings(project).capture_reports:
        from gitkb.lessons.actions.capture import capture

        capture(project, event["last_assistant_message"], role=event["agent_type"] or None)
    return ""


def _remind(project: Project, event: Event, find: Callable[[Index], list[Found]], most: int = MAX_LESSONS) -> str:
    def recall(index: Index) -> list[Found]:
        return list(distinct(with_doubts(index, best_first(find(index))[: most + _RUNNERS_UP])))[:most]

    return reminder(recall_in_time(project, recall), _conversation(project, event))


def _conversation(project: Project, event: Event) -> Conversation:
    return Conversation(project.repo, event["session_id"], event["agent_id"])


HANDLERS: dict[str, Callable[[Project, Event], str]] = {
    "SessionStart": _on_start,
    "UserPromptSubmit": _on_prompt,
    "PreToolUse": _on_file,
    "PostToolUseFailure": _on_failure,
    "SubagentStop": _on_subagent_stop,
}
