"""Correct a lesson, pending or flushed, in one commit. Without flags it opens your editor."""

import os
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from gitkb.api import CommandBase
from gitkb.cli import prompts
from gitkb.cli.editor import edit_text
from gitkb.cli.output import Line, Output
from gitkb.errors import GitkbError
from gitkb.lessons.actions.edit import Edited, find_target
from gitkb.lessons.actions.rewriting import Statement
from gitkb.store.config import SEVERITIES
from gitkb.store.transaction import refuse_unfinished_operation
from gitkb.text.keys import join_lines
from gitkb.text.plain import one_line, shorten

_FIELD = r"(?i)\s*(severity|path|guard) *:(.*)"
# A line of the lesson may well start with `#482` or `#include`.
_COMMENT = r"#+(?:\s.*)?|#(?i:severity|path|guard) *:.*"
_HELP = """
# Correct the lesson above. The tag sets its type and category, as in [INCIDENT:api].
# Give each file a 'Path:' line, from the repository's root, and each guard a 'Guard:' line.
# Lines that start with '# ' are ignored, and an empty text cancels the edit.
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a lesson's id, or a page")
    parser.add_argument("--text", metavar="T", help="the new words; a leading tag such as [PATTERN] sets the type")
    parser.add_argument("--category", metavar="C", help="the new category")
    parser.add_argument("--severity", metavar="S", help=f"an incident's: {', '.join(SEVERITIES)}, or '' for none")
    parser.add_argument("--path", action="append", help="replaces its files; repeatable, or '' for none")
    parser.add_argument("--guard", action="append", metavar="G", help="replaces its guards; repeatable, or '' for none")


def run(args: Namespace, out: Output) -> int:
    base = CommandBase(out)
    if any(value is not None for value in (args.text, args.category, args.severity, args.path, args.guard)):
        paths = args.path and [path for path in args.path if path]
        edited = base.edit(
            args.id, text=args.text, category=args.category, severity=args.severity, paths=paths, guards=args.guard
        )
    elif out.interactive:
        edited = _edit_in_editor(base, args.id, out)
    else:
        hint = "give --text, --category, --severity, --path or --guard; on a terminal, an editor opens"
        raise GitkbError("nothing says what to change", hint)
    out.show(edited, render)
    return 0


def _edit_in_editor(base: CommandBase, name: str, out: Output) -> Edited:
    """Offers what was typed again when it is refused."""
    project = base.project
    refuse_unfinished_operation(project.repo, "edit a lesson")
    stated = find_target(project, project.relative(name) if os.path.isfile(name) else name).stated
    form = _form(stated)
    while True:
        form = edit_text(project.repo, form, "LESSON.txt")
        try:
            return _submit(base, stated, form)
        except GitkbError as error:
            out.fail(error)
            if not prompts.confirm("Edit it again?", default=True):
                raise GitkbError("the edit was not used") from error


def _form(stated: Statement) -> str:
    lines = [f"[{stated.type.upper()}:{stated.category}] {stated.text}", ""]
    if stated.type == "incident":
        lines.append(f"Severity: {stated.severity}")
    lines += [f"Path: {path}" for path in stated.paths or [""]]
    lines += [f"Guard: {guard}" for guard in stated.guards or [""]]
    return "\n".join([*lines, _HELP])


def _submit(base: CommandBase, stated: Statement, form: str) -> Edited:
    """Passes on only what was changed, so that an untouched value is neither checked nor copied to a twin."""
    text, fields = _read_form(form)
    text_before, fields_before = _read_form(_form(stated))
    if not text:
        return Edited(stated.id, [])
    changed = {key: values for key, values in fields.items() if values != fields_before[key]}
    return base.edit(
        stated.id,
        text=None if text == text_before else text,
        severity=" ".join(changed["severity"]) if "severity" in changed else None,
        paths=[base.project.root / path for path in changed["path"]] if "path" in changed else None,
        guards=changed.get("guard"),
    )


def _read_form(form: str) -> tuple[str, dict[str, list[str]]]:
    """Takes the lines above the fields as the lesson."""
    text = ""
    has_text_ended = False
    fields: dict[str, list[str]] = {"severity": [], "path": [], "guard": []}
    for line in form.split("\n"):
        field = re.fullmatch(_FIELD, line)
        if field:
            has_text_ended = bool(text)
            if field[2].strip():
                fields[field[1].lower()].append(field[2].strip())
        elif line.strip() and not re.fullmatch(_COMMENT, line):
            if has_text_ended:
                hint = "the fields are Severity, Path and Guard; the lesson's words go above them"
                raise GitkbError(f"'{shorten(line.strip(), 60)}' is not a field", hint)
            text = join_lines(text, one_line(line)).strip()
    return text, fields


def render(result: Edited) -> Iterator[Line]:
    if not result.commit:
        yield "Nothing changed."
        return
    yield f"Edited lesson {result.id} in commit {result.commit[:7]}:"
    yield from (f"  {path}" for path in result.pages)
