"""Claims, citations and links as they stand in a page.

A claim is one line: `- a statement — “its quote” (source: raw/...)`, or the quote alone.
The path may be a link, as `labels` writes it. A mark may stand before the citation, and a code block under the line.
"""

import re
from collections.abc import Collection, Iterator
from textwrap import dedent
from typing import NamedTuple

from gitkb.text.markdown import fenced_blocks, inline, unfenced_lines, without_code_spans
from gitkb.wiki.markup.language import PHRASES, Language, section_key

RAW_PATH = r"raw/[^\n()（）|`\[\]]{1,300}?\.(?:md|txt|html?)"
CITATION = re.compile(r"[(（](?i:source|出典)[:：]([^()（）\n]{1,1000})[)）]")
_RAW_CELL = re.compile(rf"(?<!\\)\| ?({RAW_PATH}|\[\[{RAW_PATH}[^\[\]]{{0,200}}\]\]) ?(?=\|)")
_RAW_AND_PAGE = re.compile(rf"({RAW_PATH})(?:#Page (\d{{1,6}}))?")
WIKILINK = re.compile(r"\[\[([^\[\]\n]{1,300})\]\]")
_ESCAPE_OR_EMPHASIS = re.compile(r"\\([!-/:-@\[-`{-~])|\*\*(?=\S)|(?<=\S)\*\*|(?<!\w)\*(\w[^*\\]{0,200})(?<! )\*")
_BOLD_AROUND_CODE = re.compile(r"(?:(?<![^\s(])\*\*)?(`[^`]*+`)(?:\*\*(?![^\s).,:;]))?")
_HARMLESS = re.compile(r"[^\W\d_](?:[^\W_]|[ .,;'\"?!/%…、。-])*+(?<! )")
_BARE_QUOTE = re.compile(r"(?:- )?“(.*)” \(source: (?:\[\[)?(raw/[\w/.-]+\.md)(?:\|[^\[\]()]*\]\])?\)")
_LEAD = re.compile(r"[-*+] +(?:\*\*[^*]{1,400}\*\*: )?")
_MARK_OPENINGS = (wording.partition("{}")[0].lstrip() for key in ("gone", "behind") for wording in PHRASES[key])
MARK = re.compile(rf" ?(?:{'|'.join(map(re.escape, _MARK_OPENINGS))})[\d-]{{10}}[)）] ?$")


class Columns(NamedTuple):
    """Where on its line a claim starts, its citation starts, and both end."""

    start: int
    citation: int
    end: int


class Citation(NamedTuple):
    line: int  # from 0, within the body
    section: str
    raw: str
    text: str  # as Markdown; empty when the quote speaks for itself
    quote: str
    columns: Columns
    page: int = 0  # of a PDF
    is_marked: bool = False  # as dropped by its source
    code: str = ""  # the fenced block under it


def plain(markdown: str) -> str:
    """Gives a line as it reads: without escapes and marks of emphasis. Code spans stay."""
    if "\\" not in markdown and "*" not in markdown:
        return markdown
    pieces = _BOLD_AROUND_CODE.sub(r"\1", markdown).split("`")
    pieces[::2] = [_ESCAPE_OR_EMPHASIS.sub(r"\1\2", piece) for piece in pieces[::2]]
    return "`".join(pieces)


def readable(markdown: str) -> str:
    """Gives a line as it reads, with the label of each link in its place."""
    return WIKILINK.sub(lambda link: link[1].rpartition("|")[2], plain(markdown))


def as_text(text: str, links: Collection[str] = ()) -> str:
    """Escapes somebody's words, which must not turn into markup, a citation, or a link to any page but `links`."""
    if _HARMLESS.fullmatch(text) and "  " not in text:  # most text, and an index holds thousands of lines
        return text
    escaped = re.sub(r"(?<=[(（])((?i:source|出典))(?=[:：])", r"\1\\", inline(text))
    for link in WIKILINK.finditer(text) if links else ():
        if link[1].partition("|")[0] in links:
            escaped = escaped.replace(inline(link[0]), link[0])
    return escaped


def statement(text: str, quote: str, links: Collection[str] = ()) -> str:
    quoted = f"“{as_text(plain(quote))}”"
    if "\\`" in as_text(text):  # a lone backtick would pair with one in the quote
        text = text.replace("`", "'")
    said = as_text(text.replace("“", '"').replace("”", '"'), links)
    return f"{said} — {quoted}" if said and text.strip(". 。") != plain(quote).strip(". 。") else quoted


def cited(text: str, quote: str, raw: str, language: Language, links: Collection[str] = ()) -> str:
    return statement(text, quote, links) + language.say("citation", raw)


def lines_by_section(body: str) -> Iterator[tuple[int, str, str]]:
    """Yields the number, section and text of each line outside code blocks."""
    section = ""
    has_fence = "```" in body or "~~~" in body
    lines = unfenced_lines(body) if has_fence else enumerate(body.split("\n"))
    for number, line in lines:
        if line.startswith("## "):
            section = section_key(line)
        elif line:
            yield number, section, line


def citations(body: str) -> list[Citation]:
    found: list[Citation] = []
    for number, section, line in lines_by_section(body):
        if "raw/" in line:
            found += _on_line(number, section, line)
    if "  ```" not in body:
        return found
    lines = body.split("\n")
    for index, claim in enumerate(found):
        block = code_below(lines, claim.line)
        found[index] = claim._replace(code=dedent("\n".join(lines[block.start : block.stop])).strip("\n"))
    return found


def code_below(lines: list[str], number: int) -> range:
    """Gives the line numbers of the fenced block that is indented under a claim. They start right after it."""
    start = number + 1
    opening = start + 1 if lines[start : start + 1] == [""] else start  # A formatter may set it off.
    if opening >= len(lines) or not lines[opening].startswith("  ```"):
        return range(start, start)
    return range(start, opening + next(fenced_blocks(lines[opening:]), range(0)).stop)


def _on_line(number: int, section: str, line: str) -> Iterator[Citation]:
    bare = _BARE_QUOTE.fullmatch(line)
    if bare and "raw/" not in bare[1]:  # The usual claim is read the short way.
        yield Citation(number, section, bare[2], "", bare[1], Columns(bare.start(1) - 1, bare.end(1) + 2, len(line)))
        return
    is_row, end = line.startswith("|"), 0
    found = [*CITATION.finditer(line), *(_RAW_CELL.finditer(line) if is_row else ())]
    for citation in sorted(found, key=re.Match.start):
        said = line[end : citation.start()]
        if is_row:
            said = re.split(r"(?<!\\)\|", said)[-1].removeprefix("<br>")
        said = _without_lead(said)
        end = citation.end()
        columns = Columns(citation.start() - len(said), citation.start(), end)
        text, quote = _split(said)
        is_marked = "⚠" in said and bool(MARK.search(said))
        # Of several raws in one citation, nothing says which holds the quote.
        raws = _RAW_AND_PAGE.findall(citation[1])
        for raw, page in raws:
            yield Citation(
                number, section, raw, text, quote if len(raws) == 1 else "", columns, int(page or 0), is_marked
            )


def _without_lead(claim: str) -> str:
    claim = claim.lstrip()
    lead = _LEAD.match(claim)
    return claim[lead.end() :] if lead else claim


def _split(claim: str) -> tuple[str, str]:
    claim = (MARK.sub("", claim) if "⚠" in claim else claim).strip()
    for opening, closing in ("“”", '""'):
        text, mark, rest = claim.partition(opening)
        if mark and rest.endswith(closing) and (opening == "“" or not text or text.endswith("— ")):
            return text.rstrip("— "), rest[:-1]
    return claim, ""


def wikilinks(body: str) -> Iterator[tuple[int, str, str]]:
    """Yields the line, section and slug of each link to a page."""
    if "[[" not in body:
        return
    for number, section, line in lines_by_section(body):
        if "[[" in line:
            for target in WIKILINK.findall(without_code_spans(line) if "`" in line else line):
                is_file = target.startswith("raw/") or re.search(r"\.(?:png|jpe?g|gif|svg|pdf|canvas|base)\b", target)
                slug = None if is_file else link_slug(target)
                if slug:
                    yield number, section, slug


def link_slug(target: str) -> str:
    """`[[folder/Page#heading|label]]` names `page`, as it does in Obsidian."""
    name = target.strip("[] ").partition("|")[0].partition("#")[0].rstrip("\\ ").rpartition("/")[2]
    return name.lower().removesuffix(".md")


def main_claim(body: str) -> str:
    """Gives the first thing that the page says, as plain text."""
    for _, section, line in lines_by_section(body):
        if not line.startswith(("#", ">", "|", "---", "<!--")) and section != "contradictions" and line.strip():
            text, quote = _split(_without_lead(CITATION.split(line)[0]))
            return readable(text or quote)
    return ""
