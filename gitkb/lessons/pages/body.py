"""Edits the lines that a template wrote on a page. Code, and what people wrote around those lines, stays."""

import re
from collections.abc import Sequence

from gitkb.lessons.pages.drafts import title_of
from gitkb.store.pages import TABLE_ROWS
from gitkb.text.markdown import cell, code, inline, unfenced_lines
from gitkb.text.markup import plain_line

_HEADING_LABEL = r"#{1,6} (?:(?i:pattern|incident|reference)(?: Knowledge)?[:：] ?|Folded from: )?"
_TEXT_LABEL = r"(?:> |- \[[ xX]\] |- |Also written as: )?"
_PATH_LABEL = r"- (?:When changing |Applies to |Files: )?"
_EMPTY_SECTION = r"(?m)^#{2,3} (?:Where|When to Apply|Quick Reference)\n+(?=#|\Z)"


class Body:
    def __init__(self, text: str) -> None:
        self.text = text

    def reword(self, old: str, new: str) -> None:
        """Changes each line that says the lesson or its title, and nothing more."""
        for number, heading in self._matching(rf"({_HEADING_LABEL})(.+)"):
            if _says(heading[2], title_of(old)) or _says(heading[2], old):
                self._put(number, heading[1] + inline(title_of(new)))
        for number, line in self._matching(rf"({_TEXT_LABEL})(\*\*|)(.+)\2"):
            if _says(line[3], old):
                self._put(number, f"{line[1]}{line[2]}{inline(new)}{line[2]}")

    def remove_wording(self, text: str) -> None:
        for number, _ in reversed(self._matching(re.escape(f"- {inline(text)}"))):
            self._put(number)
        self.text = self.text.replace("Also written as:\n\n\n", "")

    def set_heading(self, title: str) -> None:
        for number, heading in self._matching(rf"(?=# )({_HEADING_LABEL}).+")[:1]:
            self._put(number, heading[1] + inline(title))

    def ensure_statement(self, text: str) -> None:
        """Puts a lesson that is too long for a title under the heading, unless the page says it already."""
        if inline(text) not in self.text:
            for number, heading in self._matching("# .+")[:1]:
                self._put(number, heading[0], "", f"**{inline(text)}**")

    def set_row(self, key: str, value: str | list[str] | None) -> None:
        """Sets a row of the metadata table, if there is such a table. None removes the row."""
        shown = cell(", ".join(value) if isinstance(value, list) else value or "")
        label = next(label for label in TABLE_ROWS if TABLE_ROWS[label] == key)
        rows = self._rows(label)
        if rows:
            number, row = rows[0]
            self._put(number, *([f"{row[1]} {shown} |"] if shown else []))
        elif shown:
            for number, row in self._rows("category")[:1]:
                self._put(number, row[0], f"| {label.title()} | {shown} |")

    def replace_paths(self, old: Sequence[str], new: Sequence[str]) -> None:
        written = [*map(code, old), ", ".join(map(code, old))]
        bullets = self._matching(f"({_PATH_LABEL})(?:{'|'.join(map(re.escape, written))})") if old else []
        self._replace_list(bullets, [code(path) for path in new])
        self.text = re.sub(_EMPTY_SECTION, "", self.text) if not new else self.text

    def replace_links(self, old: Sequence[str], new: Sequence[str]) -> None:
        if old and old != new:
            bullets = self._matching(f"(- )<(?:{'|'.join(map(re.escape, old))})>")
            self._replace_list(bullets, [f"<{url}>" for url in new])

    def _replace_list(self, bullets: Sequence[tuple[int, re.Match[str]]], items: Sequence[str]) -> None:
        """Puts the items where the first bullet is, with its label."""
        for number, _ in reversed(bullets[1:]):
            self._put(number)
        for number, bullet in bullets[:1]:
            self._put(number, *(bullet[1] + item for item in items))

    def _rows(self, label: str) -> list[tuple[int, re.Match[str]]]:
        return self._matching(rf"(?i)(\s*\|[ *`]*{label}[ *`]*\|).*\|")

    def _matching(self, pattern: str) -> list[tuple[int, re.Match[str]]]:
        matches = ((number, re.fullmatch(pattern, line.rstrip())) for number, line in unfenced_lines(self.text))
        return [(number, match) for number, match in matches if match]

    def _put(self, number: int, *replacement: str) -> None:
        lines = self.text.split("\n")
        lines[number : number + 1] = replacement
        self.text = "\n".join(lines)


def _says(markdown: str, text: str) -> bool:
    said = {markdown.rstrip(".。"), plain_line(markdown).rstrip(".。")}
    return not said.isdisjoint({inline(text).rstrip(".。"), text.rstrip(".。")})
