"""Edits a ticket's Markdown in place."""

import io
import re
from collections.abc import Mapping

from gitkb.explore.tickets.ticket_format import COMMIT_HASH, HEADINGS, find_sections, title_line
from gitkb.text import markdown
from gitkb.text.file_style import FileStyle


class Editor:
    """Changes part of a well-formed ticket, and keeps its other bytes: encoding, line ends and all."""

    def __init__(self, data: bytes) -> None:
        self._style = FileStyle.of(data)
        self._lines = io.StringIO(self._style.decode(data), newline="").readlines()

    def to_bytes(self) -> bytes:
        return self._style.encode("".join(self._lines))

    def renumber(self, number: int) -> None:
        first = title_line(self._lines)
        self._lines[first] = re.sub(r"\d+", f"{number:04d}", self._lines[first], count=1)

    def retitle(self, title: str) -> None:
        first = title_line(self._lines)
        number = re.findall(r"\d+", self._lines[first])[0]
        self._lines[first] = f"# {int(number):04d}. {markdown.inline(title)}{self._style.newline}"

    def relocate(self, moves: Mapping[str, str]) -> None:
        """Replaces the start of each location, so that a remark after it stays."""
        written = "|".join(map(re.escape, sorted(moves, key=len, reverse=True)))
        pattern = rf"(?<![\w./-])(?:{written})(?![\w./]|-L?\d)"
        for index in range(*find_sections(self._lines).get("location", (0, 0))):
            self._lines[index] = re.sub(pattern, lambda found: moves[found[0]], self._lines[index], count=1)

    def append(self, text: str) -> None:
        newline = self._style.newline
        self._lines[-1] = self._lines[-1].rstrip("\r\n") + newline
        self._lines += [line + newline for line in ["", *text.split("\n")]]

    def rate(self, severity: str) -> None:
        """Replaces the label alone, so that a remark after it stays."""
        for index in range(*find_sections(self._lines)["severity"]):
            self._lines[index], replaced = re.subn("[PpＰｐ][0-3０-３]", severity, self._lines[index], count=1)
            if replaced:
                return

    def replace_hashes(self, replacements: Mapping[str, str]) -> None:
        self._lines = [
            re.sub(COMMIT_HASH, lambda word: replacements.get(word[0].lower(), word[0]), line) for line in self._lines
        ]

    def set_section(self, key: str, body: str, *, append: bool = False) -> None:
        newline = self._style.newline
        if not self._lines[-1].endswith(("\n", "\r")):
            self._lines[-1] += newline
        sections = find_sections(self._lines)
        language = "ja" if HEADINGS["severity"]["ja"] in self._lines[sections["severity"].heading] else "en"
        start, end = sections.get(key, (len(self._lines), len(self._lines)))
        heading = [f"## {HEADINGS[key][language]}{newline}"]
        kept = self._lines[start:end] if append and key in sections else heading
        while not kept[-1].strip():
            kept.pop()
        written = [*kept, newline, *(line + newline for line in body.split("\n"))]
        if key not in sections and self._lines[start - 1].strip():
            written.insert(0, newline)
        if end < len(self._lines):
            written.append(newline)
        self._lines[start:end] = written if body else []
