"""Claims, citations and links as they stand in a page.

A claim is one line: `- a statement — “its quote” (source: raw/...)`, or the quote alone.
The path may be a link, as `labels` writes it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitkb.text.markdown import inline, unfenced_lines, without_code_spans
from gitkb.wiki.markup.language import Language, section_key

RAW_PATH = r"raw/[^\n()（）|`\[\]]{1,300}?\.(?:md|txt|html?)"
CITATION = re.compile(r"[(（](?i:source|出典)[:：]([^()（）\n]{1,1000})[)）]")
_RAW_CELL = re.compile(rf"(?<!\\)\| ?({RAW_PATH}|\[\[{RAW_PATH}[^\[\]]{{0,200}}\]\]) ?(?=\|)")
_RAW_AND_PAGE = re.compile(rf"({RAW_PATH})(?:#Page (\d{{1,6}}))?")
WIKILINK = re.compile(r"\[\[([^\[\]\n]{1,300})\]\]")
_ESCAPE_OR_EMPHASIS = re.compile(r"\\([!-/:-@\[-`{-~])|\*\*(?=\S)|(?<=\S)\*\*|(?<!\w)\*(\w[^*\\]{0,200})(?<! )\*")
_HARMLESS = re.compile(r"[^\W\d_](?:[^\W_]|[ .,;'\"?!/%…、。-])*+(?<! )")
_BARE_QUOTE = re.compile(r"(?:- )?“(.*)” \(source: (?:\[\[)?(raw/[\w/.-]+\.md)(?:\|[^\[\]()]*\]\])?\)")
_LEAD = re.compile(r"[-*+] +(?:\*\*[^*]{1,400}\*\*: )?")


class Citation(NamedTuple):
    line: int  # from 0, within the body
    section: str
    raw: str
    text: str  # as Markdown; empty when the quote speaks for itself
    quote: str
    page: int = 0  # of a PDF


def plain(markdown: str) -> str:
    """A line as it reads: without escapes and marks of emphasis. Code spans stay."""
    if "\\" not in markdown and "*" not in markdown:
        return markdown
    pieces = markdown.split("`")
    pieces[::2] = [_ESCAPE_OR_EMPHASIS.sub(r"\1\2", piece) for piece in pieces[::2]]
    return "`".join(pieces)


def as_text(text: str) -> str:
    """Somebody's words, which must not turn into markup, a link or a citation."""
    if _HARMLESS.fullmatch(text) and "  " not in text:  # most text, and an index holds thousands of lines
        return text
    return re.sub(r"(?<=[(（])((?i:source|出典))(?=[:：])", r"\1\\", inline(text))


def statement(text: str, quote: str) -> str:
    quoted = f"“{as_text(plain(quote))}”"
    if "\\`" in as_text(text):  # a lone backtick would pair with one in the quote
        text = text.replace("`", "'")
    said = as_text(text.replace("“", '"').replace("”", '"'))
    return f"{said} — {quoted}" if said and text.strip(". 。") != plain(quote).strip(". 。") else quoted


def cited(text: str, quote: str, raw: str, language: Language) -> str:
    return statement(text, quote) + language.say("citation", raw)


def lines_by_section(body: str) -> Iterator[tuple[int, str, str]]:
    """The number, section and text of each line outside code blocks."""
    section = ""
    for number, line in unfenced_lines(body) if "```" in body or "~~~" in body else enumerate(body.split("\n")):
        if line.startswith("## "):
            section = section_key(line)
        elif line:
            yield number, section, line


def citations(body: str) -> list[Citation]:
    found = []
    for number, section, line in lines_by_section(body):
        if "raw/" not in line:
            continue
        # The usual claim is read the short way.
        if (bare := _BARE_QUOTE.fullmatch(line)) and "raw/" not in bare[1]:
            found.append(Citation(number, section, bare[2], "", bare[1]))
            continue
        is_row, start = line.startswith("|"), 0
        marks = [*CITATION.finditer(line), *(_RAW_CELL.finditer(line) if is_row else ())]
        for mark in sorted(marks, key=re.Match.start):
            before = line[start : mark.start()]
            text, quote = _split(re.split(r"(?<!\\)\|", before)[-1] if is_row else before)
            start = mark.end()
            # Of several raws in one citation, nothing says which holds the quote.
            raws = _RAW_AND_PAGE.findall(mark[1])
            for raw, page in raws:
                found.append(Citation(number, section, raw, text, quote if len(raws) == 1 else "", int(page or 0)))
    return found


def _split(claim: str) -> tuple[str, str]:
    claim = claim.strip()
    claim = claim[lead.end() :] if (lead := _LEAD.match(claim)) else claim
    for opening, closing in ("“”", '""'):
        text, mark, rest = claim.partition(opening)
        if mark and rest.endswith(closing) and (opening == "“" or not text or text.endswith("— ")):
            return text.rstrip("— "), rest[:-1]
    return claim, ""


def wikilinks(body: str) -> Iterator[tuple[int, str, str]]:
    """The line, section and slug of each link to a page."""
    for number, section, line in lines_by_section(body) if "[[" in body else ():
        if "[[" in line:
            for target in WIKILINK.findall(without_code_spans(line) if "`" in line else line):
                is_file = target.startswith("raw/") or re.search(r"\.(?:png|jpe?g|gif|svg|pdf|canvas|base)\b", target)
                if not is_file and (slug := link_slug(target)):
                    yield number, section, slug


def link_slug(target: str) -> str:
    """`[[folder/Page#heading|label]]` names `page`, as it does in Obsidian."""
    name = target.strip("[] ").partition("|")[0].partition("#")[0].rstrip("\\ ").rpartition("/")[2]
    return name.lower().removesuffix(".md")


def main_claim(body: str) -> str:
    """The first thing that the page says, as plain text."""
    for _, section, line in lines_by_section(body):
        if not line.startswith(("#", ">", "|", "---", "<!--")) and section != "contradictions" and line.strip():
            text, quote = _split(line[: mark.start()] if (mark := CITATION.search(line)) else line)
            return WIKILINK.sub(lambda link: link[1].rpartition("|")[2], plain(text or quote))
    return ""
