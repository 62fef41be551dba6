"""Reads the lessons out of agents' reports, and out of any other text with tag lines."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from gitkb.errors import GitkbError
from gitkb.lessons.model import Mention
from gitkb.lessons.syntax.message import MAX_SOURCE_LENGTH, parse_message
from gitkb.lessons.syntax.tags import BULLET, MAX_LESSON_LENGTH, read_source, read_tag
from gitkb.text.keys import join_wrapped, lesson_id, lesson_key
from gitkb.text.markdown import fenced_blocks, fenced_numbers
from gitkb.text.plain import one_line, printable, unix_lines

_OPENING = re.compile(
    r"(?i)\W{0,8}(?:(?:status|result)\W{1,6})?(?:(?P<role>builder|inspector)(?:\\?_|[ -](?=complete|blocked))"
    r"(?P<outcome>completed?|blocked|(?-i:[A-Z]+))(?:\W*$|[*`]* ?[:–—-] ?(?P<remark>.+))|verdict[* ]*:)"
)
_KEYS = r"feature|scope|tasks?[ _-](?:completed|affected)|files|tests|phase|blockers?|attempted|verdict|issues|notes"
# `Key: value`, perhaps in a list or in bold; a heading over its value; or a table's row.
_FIELD = re.compile(
    rf"(?i)(?:[-*] |#{{1,6}} )?\*{{0,2}}({_KEYS})\*{{0,2}} ?[:：](?:\*\*)?(.*)"
    rf"|#{{1,6}} ({_KEYS})()$|\| ?\*{{0,2}}({_KEYS})\*{{0,2}} ?\|(.*)\|$"
)
_TAG_AS_CODE = r"(?im)^([ \t]*(?:[-*+] +)?)(?:`\[|\\\[)((?:pattern|incident|reference)(?::\w+)?)(?:\]`|\\?\])"
# How an agent fills in a line that it has nothing to say on.
_NOTHING = r"(?i)\W*+(?:none|n/a|nothing|(?:特に|該当)?(?:なし|無し))?\W*"


class Report(NamedTuple):
    mentions: list[Mention]
    files: str
    attempted: str
    unread: list[str]
    faults: list[str]  # What the report seems to hold, but is not taken as a lesson.


def parse_reports(text: str, trailers: Mapping[str, str] | None = None) -> list[Report]:
    """Reads each report in the text. What stands before the first is read as a report with no fields."""
    text = re.sub(_TAG_AS_CODE, r"\1[\2]", printable(unix_lines(text)))
    lines = _unwrapped(text.split("\n"))
    bounds = [0, *_report_starts(lines), len(lines)]
    return [_report(lines[start:end], trailers) for start, end in pairwise(bounds) if start < end]


def with_source(mention: Mention, spec: str | None, role: str | None, task: str | None) -> Mention:
    """Fills in the parts of its source that a lesson does not state."""
    spec = spec if spec and mention.spec == "general" else mention.spec
    return mention._replace(spec=spec, role=mention.role or role or "", task=mention.task or task or None)


def _opening(line: str) -> re.Match[str] | None:
    return _OPENING.match(unicodedata.normalize("NFKC", line.strip()))


def _report_starts(lines: list[str]) -> Iterator[int]:
    fenced = fenced_numbers(lines)
    follows_a_role = False
    for number, line in enumerate(lines):
        opening = _opening(line)
        if not opening or number in fenced:
            continue
        # An `INSPECTOR_COMPLETE` line and the verdict under it open one report.
        if opening["role"] or not follows_a_role:
            yield number
        follows_a_role = bool(opening["role"])


def _unwrapped(lines: list[str]) -> list[str]:
    """Agents often hand over a whole report as a code block or a quotation. Any other one stays what it is."""
    opened, in_quoted_report = [], False
    for line in lines:
        in_quoted_report = line.startswith(">") and (in_quoted_report or bool(_opening(line)))
        opened.append(line[1:].removeprefix(" ") if in_quoted_report else line)
    for block in list(fenced_blocks(opened)):
        if _opening(next(filter(str.strip, opened[block.start + 1 : block.stop]))):
            opened[block.start] = opened[block.stop - 1] = ""
    return opened


def _report(lines: list[str], trailers: Mapping[str, str] | None) -> Report:
    opening = _opening(lines[0])
    fields, rest = _split_fields(lines)
    parsed = parse_message("\n".join(rest), trailers=trailers, has_subject=False)
    mentions = [mention for mention in parsed.mentions if not re.fullmatch(_NOTHING, mention.text)]
    faults = []
    if opening and _quotes_a_tag(lines):
        faults.append("a tag line inside a code block is taken for an example")
    if opening and (opening["outcome"] or "").lower() == "blocked":
        incident = _blocker_as_incident(fields.get("blocker") or one_line(opening["remark"] or ""))
        if incident:
            mentions.insert(0, incident)
        else:
            faults.append("the report of a block has no 'Blocker:', so it gives no incident")
    if parsed.too_long or any(len(mention.text) > MAX_LESSON_LENGTH for mention in mentions):
        raise GitkbError(f"a lesson is over the limit of {MAX_LESSON_LENGTH:,} characters", hint="shorten or split it")
    spec = _unmarked(fields.get("feature") or fields.get("scope", ""))
    role = (opening["role"] or "inspector").capitalize() if opening else ""
    task = _unmarked(fields.get("tasks completed") or fields.get("tasks affected", ""))
    sourced = [with_source(mention, spec, role, task) for mention in mentions]
    return Report(sourced, fields.get("files", ""), fields.get("attempted", ""), list(parsed.unread), faults)


def _quotes_a_tag(lines: list[str]) -> bool:
    return any(read_tag(one_line(lines[number])) for number in fenced_numbers(lines))


def _unmarked(value: str) -> str:
    return re.sub(r"""[`*\[\]"]""", "", value).strip()[:MAX_SOURCE_LENGTH]


def _blocker_as_incident(value: str) -> Mention | None:
    text, stated = read_source(value)
    start = text[: MAX_LESSON_LENGTH + 1]
    if not lesson_key(start) or re.fullmatch(_NOTHING, start):
        return None
    mention = Mention(lesson_id("incident", start), "incident", text)
    return with_source(mention, stated.get("spec"), stated.get("role"), stated.get("task"))


def _split_fields(lines: list[str]) -> tuple[dict[str, str], list[str]]:
    """Gives the `Key: value` fields, and the lines with those blanked, so that no lesson runs on into one."""
    fenced = fenced_numbers(lines)
    fields: dict[str, str] = {}
    rest: list[str] = []
    key = None
    for number, raw in enumerate(lines):
        line = one_line(raw)
        field = None if number in fenced else _FIELD.match(line)
        if field:
            name, value = (part.strip() for part in field.groups() if part is not None)
            key = re.sub("^tasks?.", "tasks ", name.lower()).replace("blockers", "blocker")
            tag = read_tag(value)
            is_lesson = tag and key != "blocker"
            rest += ["", value] if is_lesson else [""]
            if is_lesson or key in fields:  # A second "Feature: ..." is prose.
                key = None
            else:
                fields[key] = tag.text if tag else value
        elif key and number not in fenced and _goes_on(key, fields[key], raw):
            fields[key] = _continued(fields[key], line)
        else:
            rest.append(raw)
            key = None
    return fields, rest


def _goes_on(key: str, value: str, line: str) -> bool:
    """Lets a field run until a blank line, a heading, a tag however it is spelled, or an unknown field."""
    if not line.strip():
        return not value
    if line.startswith("#") or read_tag(one_line(line)) or re.match(r"\s*\[\w+\] ", line):
        return False
    # A blocker often quotes an error.
    return not re.match(r"[A-Z][\w ]{0,30}:", line) or (key == "blocker" and bool(re.match(r"(?i)\w*error:", line)))


def _continued(value: str, line: str) -> str:
    if len(value) > MAX_LESSON_LENGTH or not line:
        return value
    bullet = re.match(BULLET, line)
    if bullet:
        return ", ".join(filter(None, [value, line[bullet.end() :]]))
    return join_wrapped(value, line).strip()
