"""Reads the lessons out of agents' reports, and out of any other text with tag lines."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from gitkb.errors import GitkbError
from gitkb.lessons.message import parse_message
from gitkb.lessons.model import Mention
from gitkb.lessons.tags import BULLET, MAX_LESSON_LENGTH, read_tag
from gitkb.text.keys import join_wrapped, lesson_id, lesson_key
from gitkb.text.markdown import fenced_blocks
from gitkb.text.plain import one_line, unix_lines

_OPENING = re.compile(r"(?i)[#*` ]{0,8}(?:(?P<role>builder|inspector)_(?P<outcome>[a-z]+)[*`: ]*$|verdict[* ]*[:：])")
_FIELD = re.compile(
    r"(?i)(?:[-*] )?\*{0,2}(feature|scope|tasks? (?:completed|affected)|files|tests|phase|blocker|attempted"
    r"|verdict|issues|notes)\*{0,2} ?[:：](?:\*\*)?(.*)"
)
_MAX_SOURCE_LENGTH = 200


class Report(NamedTuple):
    mentions: list[Mention]
    files: str
    attempted: str
    unread: list[str]


def parse_reports(text: str, trailers: Mapping[str, str] | None = None) -> list[Report]:
    """One for each report in the text. What stands before the first is read as a report with no fields."""
    lines = _unfenced(unix_lines(text).lstrip("\ufeff").split("\n"))
    fenced = {number for block in fenced_blocks(lines) for number in block}
    starts = [number for number, line in enumerate(lines) if number not in fenced and _OPENING.match(line.strip())]
    # An `INSPECTOR_COMPLETE` line and the verdict under it open one report.
    starts = [n for before, n in pairwise([-1, *starts]) if before < 0 or not _continues(lines[before], lines[n])]
    return [_report(lines[start:end], trailers) for start, end in pairwise([0, *starts, len(lines)]) if start < end]


def _continues(opening: str, later: str) -> bool:
    return "_" in opening and "verdict" not in opening.lower() and "verdict" in later.lower()


def _unfenced(lines: list[str]) -> list[str]:
    """Agents often hand over a whole report as a code block. Any other block is a quotation, and stays one."""
    opened = list(lines)
    for block in fenced_blocks(lines):
        if _OPENING.match(lines[block.start + 1].strip()):
            opened[block.start] = opened[block.stop - 1] = ""
    return opened


def _report(lines: list[str], trailers: Mapping[str, str] | None) -> Report:
    opening = _OPENING.match(lines[0].strip())
    fields, rest = _split_fields(lines)
    parsed = parse_message("\n".join(rest), trailers=trailers, has_subject=False)
    mentions = parsed.mentions
    if opening and (opening["outcome"] or "").lower() == "blocked":
        mentions = [*_blocker(fields.get("blocker", "")), *mentions]
    if parsed.too_long or any(len(mention.text) > MAX_LESSON_LENGTH for mention in mentions):
        raise GitkbError(f"a lesson is over the limit of {MAX_LESSON_LENGTH:,} characters", hint="shorten or split it")
    spec = (fields.get("feature") or fields.get("scope", "")).strip("`*")[:_MAX_SOURCE_LENGTH]
    role = (opening["role"] or "inspector").capitalize() if opening else ""
    task = (fields.get("tasks completed") or fields.get("tasks affected", "")).strip("[]")[:_MAX_SOURCE_LENGTH]
    sourced = [with_source(mention, spec, role, task) for mention in mentions]
    return Report(sourced, fields.get("files", ""), fields.get("attempted", ""), list(parsed.unread))


def with_source(mention: Mention, spec: str | None, role: str | None, task: str | None) -> Mention:
    """Fills in the parts of its source that a lesson does not state."""
    spec = spec if spec and mention.spec == "general" else mention.spec
    return mention._replace(spec=spec, role=mention.role or role or "", task=mention.task or task or None)


def _blocker(text: str) -> Iterator[Mention]:
    if lesson_key(text[: MAX_LESSON_LENGTH + 1]):
        yield Mention(lesson_id("incident", text[: MAX_LESSON_LENGTH + 1]), "incident", text)


def _split_fields(lines: list[str]) -> tuple[dict[str, str], list[str]]:
    """The report's `Key: value` fields, and its lines with those blanked, so that no lesson runs on into one."""
    fenced = {number for block in fenced_blocks(lines) for number in block}
    fields: dict[str, str] = {}
    rest, key = [], None
    for number, raw in enumerate(lines):
        line = raw.strip()
        if field := number not in fenced and _FIELD.match(line):
            key = re.sub("^task ", "tasks ", field[1].lower())
            value = one_line(field[2])
            is_lesson = key != "blocker" and read_tag(value)
            rest += ["", value] if is_lesson else [""]
            if is_lesson or key in fields:  # A second "Feature: ..." is prose.
                key = None
            else:
                fields[key] = tag.text if (tag := read_tag(value)) else value
        elif key and line and number not in fenced and _goes_on(raw):
            fields[key] = _continued(fields[key], line)
        else:
            rest.append(raw)
            key = None
    return fields, rest


def _goes_on(line: str) -> bool:
    """Neither a tag, however it is spelled, nor a field that we do not know."""
    return not read_tag(line.strip()) and not re.match(r"\s*\[\w+\] |[A-Z][\w ]{0,30}:", line)


def _continued(value: str, line: str) -> str:
    if len(value) > MAX_LESSON_LENGTH:
        return value
    if bullet := re.match(BULLET, line):
        return ", ".join(filter(None, [value, one_line(line[bullet.end() :])]))
    return join_wrapped(value, one_line(line)).strip()
