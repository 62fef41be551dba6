"""Writes a table as Markdown."""

from lxml.html import HtmlElement

from gitkb.wiki.formats.inline import inline, lines_of
from gitkb.wiki.web.errors import SourceError

MAX_TABLE_CELLS = 200_000
_MAX_SPAN, _MAX_REPEATED = 100, 200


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
    if _starts_with_data(table):
        lines.insert(0, "|" + "  |" * width)  # Markdown has no table without a header.
    lines.insert(1, "|" + "---|" * width)
    caption = table.find("caption")
    return ("" if caption is None else f"{_cell_text(caption)}\n\n") + "\n".join(lines)


def _starts_with_data(table: HtmlElement) -> bool:
    """Tells a list of names and values, such as a function's parameters, from a table with a header."""
    first = _rows(table)[0]
    if table.find("thead") is not None or len(first) != 2 or not first[0].text_content().strip():
        return False
    name, value = first
    return value.tag == "td" and (name.tag == "th" or name.get("class") in ("paramname", "fieldname"))


def _rows(table: HtmlElement) -> list[list[HtmlElement]]:
    rows = (row.xpath("./td | ./th") for row in table.xpath("./tr | ./*/tr"))
    return [cells for cells in rows if cells]


def _span(cell: HtmlElement, name: str) -> int:
    value = cell.get(name, "").strip()
    return min(max(int(value[:9]), 1), _MAX_SPAN) if value.isdecimal() else 1


def _cell_text(cell: HtmlElement) -> str:
    return "<br>".join(lines_of(inline(cell))).replace("|", r"\|")
