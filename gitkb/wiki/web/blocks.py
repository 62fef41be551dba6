"""Code blocks and tables as Markdown. trafilatura drops blank lines and flattens nested code, so these bypass it."""

import re
from collections.abc import Iterator

from lxml.html import HtmlElement

from gitkb.wiki.web.errors import SourceError

MAX_TABLE_CELLS = 200_000
_MAX_SPAN, _MAX_REPEATED = 100, 200
_LANGUAGE = re.compile(r"\b(?:language|lang|highlight-source|highlight)-([\w+#]+)")
_LINE_NUMBERS = re.compile(r"(?:^|[\s_-])(?:linenos?|linenodiv|gutter|lnt?|line-numbers-rows)(?:$|\s)")


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}"


def code_block(pre: HtmlElement) -> str:
    holders = [*pre.findall("code"), pre, *list(pre.iterancestors())[:2]]
    named = _LANGUAGE.search(" ".join(holder.get("class", "") for holder in holders))
    language = named[1] if named and named[1] not in ("default", "none") else ""
    code = "".join(_code_pieces(pre)).strip("\n").rstrip()
    return fenced(code, language) if code else ""


def is_line_numbers(element: HtmlElement) -> bool:
    return bool(_LINE_NUMBERS.search(element.get("class", "")))


def is_data_table(table: HtmlElement) -> bool:
    """Tables also lay out pages and number lines of code."""
    rows = _rows(table)
    if not rows or table.get("role") == "presentation" or table.xpath(".//table | .//h1 | .//h2"):
        return False
    if table.xpath(".//th"):
        return True
    is_grid = len(rows) > 1 and max(map(len, rows)) > 1
    return is_grid and not table.xpath(".//pre") and all(len(cell.findall("p")) < 3 for row in rows for cell in row)


def table_block(table: HtmlElement) -> str:
    """A short cell that spans rows or columns is repeated in each, so every row can be read and quoted alone."""
    rows = _rows(table)
    grid: list[dict[int, str]] = [{} for _ in rows]
    for top, row in enumerate(rows):
        column = 0
        for cell in row:
            while column in grid[top]:
                column += 1
            columns = range(column, column + _span(cell, "colspan"))
            if columns.stop * len(rows) > MAX_TABLE_CELLS:
                raise SourceError(f"a table is too large: the limit is {MAX_TABLE_CELLS:,} cells")
            text = _cell_text(cell)
            for line in grid[top : top + _span(cell, "rowspan")]:
                line.update(dict.fromkeys(columns, text if len(text) <= _MAX_REPEATED else ""))
            grid[top][column] = text
    width = max(max(line) for line in grid) + 1
    lines = ["| " + " | ".join(line.get(column, "") for column in range(width)) + " |" for line in grid]
    lines.insert(1, "|" + "---|" * width)
    caption = table.find("caption")
    return ("" if caption is None else f"{_cell_text(caption)}\n\n") + "\n".join(lines)


def _code_pieces(element: HtmlElement) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if child.tag == "br":
            yield "\n"
        elif child.tag != "button" and not is_line_numbers(child):
            inner = "".join(_code_pieces(child))
            # Some highlighters make each line a block and leave out the line feed.
            open_line = child.tag == "div" and not inner.endswith("\n") and not (child.tail or "").startswith("\n")
            yield inner + "\n" if open_line else inner
        yield child.tail or ""


def _rows(table: HtmlElement) -> list[list[HtmlElement]]:
    return [cells for row in table.xpath("./tr | ./*/tr") if (cells := row.xpath("./td | ./th"))]


def _span(cell: HtmlElement, name: str) -> int:
    value = cell.get(name, "").strip()
    return min(max(int(value[:9]), 1), _MAX_SPAN) if value.isdecimal() else 1


def _cell_text(cell: HtmlElement) -> str:
    lines = (" ".join(line.split()) for line in "".join(_cell_pieces(cell)).split("\0"))
    return "<br>".join(filter(None, lines)).replace("|", r"\|")


def _cell_pieces(element: HtmlElement) -> Iterator[str]:
    """The cell's text, with NUL where a line ends."""
    yield (element.text or "").replace("<", r"\<")
    for child in element:
        if child.tag in ("code", "pre"):
            yield "\0".join(_code_span(line) for line in "".join(_code_pieces(child)).splitlines() if line.strip())
        elif child.tag == "img":
            yield child.get("alt", "").replace("<", r"\<")
        else:
            inner = "".join(_cell_pieces(child))
            yield f"\0{inner}\0" if child.tag in ("br", "p", "li", "div") else inner
        yield (child.tail or "").replace("<", r"\<")


def _code_span(code: str) -> str:
    return f"`` {code} ``" if "`" in code else f"`{code}`"
