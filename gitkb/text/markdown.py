"""Writes people's text into Markdown so that it stays text, and finds the prose in a Markdown file."""

import re
from collections.abc import Iterator, Sequence

from gitkb.text.plain import one_line, printable, unix_lines

_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
# Only what a renderer would act on is escaped, so that the source stays pleasant to read.
_MARKUP = (
    r"(?=[\\`<&\]\[{*_~])"  # Spares most characters the alternatives.
    r"(?:\\(?=[!-/:-@\[-`{-~]|$)|`|<(?=[A-Za-z/!?])|&(?=#?\w{1,32};)|\](?=[(\[:])|(?<=\[)\[|(?<=\{)\{"
    r"|(?<! )\*|\*(?! )|(?<![^\W_])_|_(?![^\W_])|~(?=~))"
)
_ESCAPE_OR_CODE = r"\\([!-/:-@\[-`{-~])|(?<!`)(`++).{1,1000}?(?<!`)\2(?!`)"
_BLOCK_START = r"^(?=#{1,6}(?: |$)|>|[-=+ ]+$|[-+] )"


def inline(text: str) -> str:
    """One line of text. Code spans are kept; links, emphasis and HTML lose their meaning."""
    pieces = _split_code_spans(one_line(text))
    escaped = "".join(piece if is_code else re.sub(_MARKUP, r"\\\g<0>", piece) for piece, is_code in pieces)
    return re.sub(_BLOCK_START, r"\\", escaped) if escaped else ""


def cell(text: str) -> str:
    return inline(text).replace("|", "\\|")


def code(text: str) -> str:
    text = one_line(text)
    ticks = "`" * (_longest_backtick_run(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def code_block(text: str, language: str = "") -> str:
    fence = "`" * max(3, _longest_backtick_run(text) + 1)
    lines = [line.rstrip() for line in printable(unix_lines(text)).strip("\n").split("\n")]
    return "\n".join([fence + re.sub(r"[^\w+#-]", "", language), *lines, fence])


def prose(text: str) -> str:
    """Several paragraphs. Lists and code blocks are kept; nothing else can give the page structure."""
    from textwrap import dedent

    lines = printable(unix_lines(text)).split("\n")
    blocks = {block.start: block for block in fenced_blocks(lines)}
    written: list[str] = []
    number = 0
    while number < len(lines):
        line, end = lines[number], number + 1
        if block := blocks.get(number):
            end = block.stop
            written.append(code_block(dedent("\n".join(lines[number + 1 : end - 1])), line.strip().strip("`~")))
        elif line.startswith(("    ", "\t")) and line.strip() and (number == 0 or not lines[number - 1].strip()):
            while end < len(lines) and lines[end].startswith(("    ", "\t")):
                end += 1
            written.append(code_block(dedent("\n".join(lines[number:end]))))
        else:
            bullet = re.match(r" {0,3}(?:[-*+]|\d{1,3}[.)]) +(?=\S)", line)
            written.append(bullet[0] + inline(line[bullet.end() :]) if bullet else inline(line))
        number = end
    return "\n".join(written).strip("\n")


def unescaped(text: str) -> str:
    """Undoes the backslashes of `inline` and `prose`. Code is left as it is."""
    if "\\" not in text:
        return text
    lines = text.split("\n")
    for number, line in unfenced_lines(text):
        lines[number] = re.sub(_ESCAPE_OR_CODE, lambda found: found[1] or found[0], line)
    return "\n".join(lines)


def fenced_blocks(lines: Sequence[str]) -> Iterator[range]:
    """The line numbers of each fenced block, fences included. A fence that never closes hides nothing."""
    marked = [number for number, line in enumerate(lines) if "```" in line or "~~~" in line]
    unclosed: set[str] = set()
    end = 0
    for place, number in enumerate(marked):
        opening = _FENCE.match(lines[number]) if number >= end else None
        if opening and (fence := opening[1])[0] not in unclosed:
            later = (marked[each] for each in range(place + 1, len(marked)))
            if (closing := next((n for n in later if _closes(lines[n].strip(), fence)), None)) is None:
                unclosed.add(fence[0])
            else:
                yield range(number, end := closing + 1)


def fenced_numbers(lines: Sequence[str]) -> set[int]:
    """The number of each line that belongs to a fenced block."""
    return {number for block in fenced_blocks(lines) for number in block}


def unfenced_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines outside fenced blocks, numbered from 0."""
    lines = text.split("\n")
    fenced = fenced_numbers(lines)
    return ((number, line) for number, line in enumerate(lines) if number not in fenced)


def without_code_spans(line: str) -> str:
    return " ".join(piece for piece, is_code in _split_code_spans(line) if not is_code)


def tidy(text: str) -> str:
    """No trailing white space, no runs of blank lines outside code, and one final newline."""
    lines = [line.rstrip() for line in text.strip().split("\n")]
    fenced = fenced_numbers(lines)
    return "".join(f"{line}\n" for n, line in enumerate(lines) if line or lines[n - 1] or n in fenced)


def _closes(line: str, fence: str) -> bool:
    return line.startswith(fence) and not line.strip(fence[0])


def _longest_backtick_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _split_code_spans(line: str) -> Iterator[tuple[str, bool]]:
    """Pieces of the line, each with whether it is a code span: a run of backticks up to the next equal run."""
    runs = list(re.finditer("`+", line))
    last_of_length = {len(run[0]): run for run in runs}
    position, opening = 0, None
    for run in runs:
        if opening is None and last_of_length[len(run[0])] is not run:
            opening = run
        elif opening and run[0] == opening[0]:
            yield line[position : opening.start()], False
            yield line[opening.start() : run.end()], True
            position, opening = run.end(), None
    yield line[position:], False
