"""Fills an SDD project's own templates, which hold `{{UPPER_SNAKE}}` placeholders and no conditions."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import count
from typing import Any

from gitkb.text.markdown import cell, code, code_block, fenced_blocks, heading_level, inline, prose, tidy

PLACEHOLDER = r"\{\{ ?([A-Z][A-Z0-9_]{0,63}) ?\}\}"
_NUMBERED_PLACEHOLDER = r"\{\{([A-Z_]{1,60})_(\d{1,2})\}\}"
_TEXT_LEVEL = 7  # Text ranks below the six levels of heading.

# Which of our values fills a placeholder: the first that is not empty. `NAME_2` takes the second item of `NAME`.
_KEYS_OF_PLACEHOLDER = {
    "TITLE": "title",
    "PATTERN_NAME": "text",
    "ONE_LINE_SUMMARY": "text",
    "REFERENCE_TITLE": "text",
    "BRIEF_DESCRIPTION": "description",
    "BACKGROUND_EXPLANATION": "description",
    "APPLICABLE_PHASES": "phases",
    "SHOULD_DETECT_PHASE": "should_detect_at",
    "LAST_VERIFIED_DATE": "last_verified",
    "PRIMARY_SOURCE_URL": "source",
    "CONDITION": "when_to_apply conditions",
    "SYMPTOM": "symptoms",
    "PRINCIPLE_EXPLANATION": "principle",
    "PSEUDOCODE_OR_STRUCTURE": "approach",
    "KEY_POINT": "key_points",
    "GOOD_EXAMPLE": "good_example excerpt",
    "BAD_EXAMPLE": "anti_pattern",
    "SPECIFIED_ITEM": "specified",
    "MISSING_SPECIFICATION": "missing",
    "USER_IMPACT_DESCRIPTION": "happened",
    "REASON": "overlooked",
    "LESSON": "lessons_learned",
    "CHECK_ITEM": "checklist",
    "REFERENCE": "urls",
    "SNIPPET_TITLE": "excerpt_path",
    "CODE_SNIPPET": "snippet excerpt",
}


def uses_placeholders(template: str) -> bool:
    return "{%" not in template and re.search(PLACEHOLDER, template) is not None


def fill_placeholders(template: str, values: Mapping[str, Any], sdd_dir: str) -> str:
    """Lines that stay unfilled are left out, and so are the tables and headings that this leaves empty."""
    files = ", ".join(map(code, values["paths"]))
    values = {
        **values,
        "sdd_dir": sdd_dir,
        "description": _description(values),
        "conditions": [f"When changing {files}"] if files else [],
        "checklist": values["checklist"] if values["type"] == "pattern" else "",  # An incident's are per phase.
    }
    template_lines = list(_with_lists_extended(_without_instructions(template), values))
    lines = [f"# {inline(values['title'])}", ""]
    lines += [line for line in _fill_lines(template_lines, values) if line is not None]
    # These templates have no place for where a lesson came from, and a reader needs it.
    lines += ["", "## Origin", ""]
    lines += [f"- {origin}" for origin in values["origins"]]
    if files:
        lines.append(f"- Files: {files}")
    lines = _without_empty_headings(_without_empty_tables(lines))
    return tidy("\n".join(lines))


def _description(values: Mapping[str, Any]) -> str:
    other_wordings = [f"Also written as: {wording}" for wording in values["wordings"]]
    paragraphs = [values["overview"], *other_wordings, values["explanation"]]
    return "\n\n".join(filter(None, paragraphs))


def _without_instructions(template: str) -> str:
    """The heading, the block under it and the comments speak to whoever fills the template in."""
    text = re.sub(r"\A\s*# .*\n", "", template)
    text = re.sub(r"(?s)\A\s*---\n.*?\n---\n", "", text)
    kept, *commented = text.split("<!--")
    for piece in commented:
        _, _, after_comment = piece.partition("-->")
        kept += after_comment.removeprefix("\n")
    return kept


def _with_lists_extended(template: str, values: Mapping[str, Any]) -> Iterator[str]:
    """Yields the template's lines, and repeats the last of a numbered list for as long as there are items."""
    for line in template.split("\n"):
        yield line
        numbered = re.search(_NUMBERED_PLACEHOLDER, line)
        if not numbered:
            continue
        list_name, position = numbered.groups()
        for next_position in count(int(position) + 1):
            name = f"{list_name}_{next_position}"
            if name in template or not _value(name, values):
                break
            yield line.replace(numbered[0], "{{" + name + "}}")


def _value(name: str, values: Mapping[str, Any]) -> str:
    position = ""
    if name[-1].isdigit():
        name, _, position = name.rpartition("_")
    keys = _KEYS_OF_PLACEHOLDER.get(name, name.lower()).split()
    value = next((values[key] for key in keys if values.get(key)), "")
    if position.isdigit():
        return _item_at(value, int(position))
    return value if isinstance(value, str) else ", ".join(value)


def _item_at(items: str | list[str], position: int) -> str:
    """Counts from 1. The items of a text are its lines."""
    if isinstance(items, str):
        items = [line for line in items.split("\n") if line.strip()]
    return str(items[position - 1]) if 1 <= position <= len(items) else ""


def _can_fill(line: str, values: Mapping[str, Any]) -> bool:
    return all(_value(name, values) for name in re.findall(PLACEHOLDER, line))


def _fill_lines(lines: list[str], values: Mapping[str, Any]) -> Iterator[str | None]:
    """Yields each line or fenced block filled in, and None for one that stays unfilled."""
    block_at = {block.start: block for block in fenced_blocks(lines)}
    block_end = 0
    for number, line in enumerate(lines):
        if number in block_at:
            block_end = block_at[number].stop
            yield _fill_block(lines[number:block_end], values)
        elif number >= block_end:
            yield _fill_line(line, values)


def _fill_line(line: str, values: Mapping[str, Any]) -> str | None:
    if not _can_fill(line, values):
        return None
    escape = _escape_for(line)
    return re.sub(PLACEHOLDER, lambda found: escape(_value(found[1], values)), line)


def _escape_for(line: str) -> Callable[[str], str]:
    if re.fullmatch(PLACEHOLDER, line.strip()):
        return prose
    return cell if line.startswith("|") else inline


def _fill_block(lines: list[str], values: Mapping[str, Any]) -> str | None:
    def fill(line: str) -> str:
        return re.sub(PLACEHOLDER, lambda found: _value(found[1], values), line)

    code_lines = [fill(line) for line in lines[1:-1] if _can_fill(line, values)]
    if not code_lines:
        return None
    language = fill(lines[0]).strip("`~ ")
    return code_block("\n".join(code_lines), language)


def _without_empty_tables(lines: list[str]) -> list[str]:
    dropped = set()
    for number, line in enumerate(lines):
        is_rule_under_header = re.fullmatch(r"\|[-:| ]+", line) and "-" in line
        if not is_rule_under_header:
            continue
        has_header = lines[number - 1].startswith("|")
        has_rows = lines[number + 1].startswith("|")
        if not has_header:
            dropped.add(number)
        elif not has_rows:
            dropped.update([number - 1, number])
    return [line for number, line in enumerate(lines) if number not in dropped]


def _without_empty_headings(lines: list[str]) -> list[str]:
    """Works upward, so that a heading goes too when all of its subheadings have gone."""
    kept: list[str] = []
    level_below = 1
    for line in reversed(lines):
        if not line.strip():
            kept.append(line)
            continue
        level = heading_level(line) or _TEXT_LEVEL
        is_empty_section = 1 < level < _TEXT_LEVEL and level >= level_below
        if not is_empty_section:
            kept.append(line)
            level_below = level
    return kept[::-1]
