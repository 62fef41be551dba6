"""Fills an SDD project's own templates, which hold `{{UPPER_SNAKE}}` placeholders and no conditions."""

import re
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

from gitkb.text.markdown import cell, code, code_block, fenced_blocks, inline, prose, tidy

PLACEHOLDER = r"\{\{ ?([A-Z][A-Z0-9_]{0,63}) ?\}\}"

# Which of our values fills a placeholder: the first that is not empty. `NAME_2` takes the second item of `NAME`.
_VALUES = {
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
    description = [values["overview"], *(f"Also written as: {w}" for w in values["wordings"]), values["explanation"]]
    known = {**values, "sdd_dir": sdd_dir, "description": "\n\n".join(filter(None, description))}
    known["conditions"] = [f"When changing {', '.join(map(code, values['paths']))}"] if values["paths"] else []
    known["checklist"] = values["checklist"] if values["type"] == "pattern" else ""  # An incident's are per phase.
    lines = list(_with_longer_lists(_without_instructions(template), known))
    blocks = {block.start: block for block in fenced_blocks(lines)}
    inside_blocks = {number for block in blocks.values() for number in block}
    filled = [
        _fill_block(lines[number : blocks[number].stop], known) if number in blocks else _fill_line(line, known)
        for number, line in enumerate(lines)
        if number in blocks or number not in inside_blocks
    ]
    # These templates have no place for where a lesson came from, and a reader needs it.
    sources = [*values["origins"], *([f"Files: {', '.join(map(code, values['paths']))}"] if values["paths"] else [])]
    body = [f"# {inline(values['title'])}", "", *(line for line in filled if line is not None)]
    body += ["", "## Origin", "", *(f"- {source}" for source in sources)]
    return tidy("\n".join(_without_empty_headings(_without_empty_tables(body))))


def _without_instructions(template: str) -> str:
    """The heading, the block under it and the comments speak to whoever fills the template in."""
    text = re.sub(r"\A\s*# .*\n", "", template)
    text = re.sub(r"(?s)\A\s*---\n.*?\n---\n", "", text)
    first, *rest = text.split("<!--")
    return first + "".join(piece.partition("-->")[2].removeprefix("\n") for piece in rest)


def _with_longer_lists(template: str, known: Mapping[str, Any]) -> Iterator[str]:
    """The template's lines. The last of a numbered list is repeated for as long as there are items."""
    for line in template.split("\n"):
        yield line
        if found := re.search(r"\{\{([A-Z_]{1,60})_(\d{1,2})\}\}", line):
            for name in (f"{found[1]}_{number}" for number in count(int(found[2]) + 1)):
                if name in template or not _value(name, known):
                    break
                yield line.replace(found[0], f"{{{{{name}}}}}")


def _value(name: str, known: Mapping[str, Any]) -> str:
    base, _, number = name.rpartition("_") if name[-1].isdigit() else (name, "", "")
    value = next(filter(None, (known.get(key) for key in _VALUES.get(base, base.lower()).split())), "")
    if not number.isdigit():
        return value if isinstance(value, str) else ", ".join(value)
    items = [line for line in value.split("\n") if line.strip()] if isinstance(value, str) else value
    return str(items[int(number) - 1]) if 0 < int(number) <= len(items) else ""


def _fill_line(line: str, known: Mapping[str, Any]) -> str | None:
    if not all(_value(name, known) for name in re.findall(PLACEHOLDER, line)):
        return None
    escape = prose if re.fullmatch(PLACEHOLDER, line.strip()) else cell if line.startswith("|") else inline
    return re.sub(PLACEHOLDER, lambda found: escape(_value(found[1], known)), line)


def _fill_block(lines: list[str], known: Mapping[str, Any]) -> str | None:
    def filled(line: str) -> str:
        return re.sub(PLACEHOLDER, lambda found: _value(found[1], known), line)

    kept = [line for line in lines[1:-1] if all(_value(name, known) for name in re.findall(PLACEHOLDER, line))]
    return code_block("\n".join(map(filled, kept)), filled(lines[0]).strip("`~ ")) if kept else None


def _without_empty_tables(lines: list[str]) -> list[str]:
    dropped = set()
    for number, line in enumerate(lines):
        if re.fullmatch(r"\|[-:| ]+", line) and "-" in line:
            has_header, has_rows = lines[number - 1].startswith("|"), lines[number + 1].startswith("|")
            dropped |= set() if has_header and has_rows else {number - 1, number} if has_header else {number}
    return [line for number, line in enumerate(lines) if number not in dropped]


def _without_empty_headings(lines: list[str]) -> list[str]:
    kept: list[str] = []
    next_level = 1  # Of the next thing that is kept: a heading's level, or more than any for text.
    for line in reversed(lines):
        level = len(heading[1]) if (heading := re.match("(#{1,6}) ", line)) else 7
        if not line.strip() or level in (1, 7) or level < next_level:
            kept.append(line)
            next_level = level if line.strip() else next_level
    return kept[::-1]
