"""Writes people's text into Markdown so that it stays text, and finds the prose in a Markdown file."""

import re
from collections.abc import Iterator, Sequence

from gitkb.text.plain import one_line, printable, unix_lines

_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_MARKUP_CHARACTERS = frozenset("\\`<&][{*_~")
# Only what a renderer would act on is escaped, so that the source stays pleasant to read.
_MARKUP = (
    r"(?=[\\`<&\]\[{*_~])"  # Spares most characters the alternatives.
    r"(?:\\(?=[!-/:-@\[-`{-~]|$)|`|<(?=[A-Za-z/!?])|&(?=#?\w{1,32};)|\](?=[(\[:])|(?<=\[)\[|(?<=\{)\{"
    r"|(?<! )\*|\*(?! )|(?<![^\W_])_|_(?![^\W_])|~(?=~))"
)
_ESCAPE_OR_CODE = r"\\([!-/:-@\[-`{-~])|(?<!`)(`++).{1,1000}?(?<!`)\2(?!`)"
_BLOCK_START = r"#{1,6}(?: |$)|>|[-=+ ]+$|[-+] |<{7}|\|{7}|={7}"
_CONFLICT_MARKER = r"([<=>|])\1{6}(?!\S)"
_BULLET = r" {0,3}(?:[-*+]|\d{1,3}[.)]) +(?=\S)"
_CODE_INDENTS = ("    ", "\t")


def inline(text: str) -> str:
    """Writes one line of text. Code spans are kept; links, emphasis and HTML lose their meaning."""
    line = one_line(text)
    if not _MARKUP_CHARACTERS.isdisjoint(line):
        pieces = _split_code_spans(line)
        line = "".join(piece if is_code else re.sub(_MARKUP, r"\\\g<0>", piece) for piece, is_code in pieces)
    starts_block = not line[:1].isalnum() and re.match(_BLOCK_START, line)
    return f"\\{line}" if starts_block else line


def without_mentions(text: str) -> str:
    """As `inline`, with each bare `@name` as code: a forge would notify that person, and an agent load that file."""
    code_or_mention = r"(?P<code>`[^`]*`)|(?<!\w)@[\w./~][\w./-]*"
    return inline(re.sub(code_or_mention, lambda found: found["code"] or f"`{found[0]}`", text))


def cell(text: str) -> str:
    return inline(text).replace("|", "\\|")


def code(text: str) -> str:
    text = one_line(text)
    ticks = "`" * (_longest_backtick_run(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def code_block(text: str, language: str = "") -> str:
    fence = "`" * max(3, _longest_backtick_run(text) + 1)
    lines = [line.rstrip() for line in printable(unix_lines(text)).strip("\n").split("\n")]
    block = [fence + re.sub(r"[^\w+#-]", "", language), *lines, fence]
    # `git diff --check`, which hooks run, refuses a conflict marker at the margin, and a space before a tab.
    if any(re.match(_CONFLICT_MARKER, line) for line in lines):
        block = [f" {line.expandtabs()}".rstrip() for line in block]  # Renderers take the fence's indent off again.
    return "\n".join(line.expandtabs() if re.match(r"\s* \t", line) else line for line in block)


def prose(text: str) -> str:
    """Writes several paragraphs. Lists and code blocks are kept; nothing else can give the page structure."""
    from textwrap import dedent

    lines = printable(unix_lines(text)).split("\n")
    blocks = {block.start: block for block in fenced_blocks(lines)}
    written: list[str] = []
    number = 0
    while number < len(lines):
        if number in blocks:
            end = blocks[number].stop
            language = lines[number].strip().strip("`~")
            content = "\n".join(lines[number + 1 : end - 1])
            written.append(code_block(dedent(content), language))
        elif _starts_indented_code(lines, number):
            end = number + 1
            while end < len(lines) and lines[end].startswith(_CODE_INDENTS):
                end += 1
            content = "\n".join(lines[number:end])
            written.append(code_block(dedent(content)))
        else:
            end = number + 1
            written.append(_escaped_after_bullet(lines[number]))
        number = end
    return "\n".join(written).strip("\n")


def _starts_indented_code(lines: Sequence[str], number: int) -> bool:
    line = lines[number]
    if not line.startswith(_CODE_INDENTS) or not line.strip():
        return False
    return number == 0 or not lines[number - 1].strip()


def _escaped_after_bullet(line: str) -> str:
    bullet = re.match(_BULLET, line)
    if not bullet:
        return inline(line)
    return bullet[0] + inline(line[bullet.end() :])


def unescaped(text: str) -> str:
    """Undoes the backslashes of `inline` and `prose`. Code is left as it is."""
    if "\\" not in text:
        return text
    lines = text.split("\n")
    for number, line in unfenced_lines(text):
        lines[number] = re.sub(_ESCAPE_OR_CODE, lambda found: found[1] or found[0], line)
    return "\n".join(lines)


def fenced_blocks(lines: Sequence[str]) -> Iterator[range]:
    """Yields the line numbers of each fenced block, fences included. A fence that never closes hides nothing."""
    candidates = [number for number, line in enumerate(lines) if "```" in line or "~~~" in line]
    unclosed_characters: set[str] = set()  # Searching again for each later fence would take quadratic time.
    end = 0
    for position, number in enumerate(candidates):
        if number < end:
            continue
        opening = _FENCE.match(lines[number])
        if not opening:
            continue
        fence = opening[1]
        if fence[0] in unclosed_characters:
            continue
        for later in range(position + 1, len(candidates)):
            if _closes(lines[candidates[later]].strip(), fence):
                end = candidates[later] + 1
                yield range(number, end)
                break
        else:
            unclosed_characters.add(fence[0])


def fenced_numbers(lines: Sequence[str]) -> set[int]:
    """Gives the number of each line that belongs to a fenced block."""
    text = "\n".join(lines)
    if "```" not in text and "~~~" not in text:
        return set()
    return {number for block in fenced_blocks(lines) for number in block}


def unfenced_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yields the lines outside fenced blocks, numbered from 0."""
    lines = text.split("\n")
    fenced = fenced_numbers(lines)
    return ((number, line) for number, line in enumerate(lines) if number not in fenced)


def heading_level(line: str) -> int:
    """Gives 0 for a line that is no heading."""
    heading = re.match("(#{1,6}) ", line)
    return len(heading[1]) if heading else 0


def without_code_spans(line: str) -> str:
    return " ".join(piece for piece, is_code in _split_code_spans(line) if not is_code)


def tidy(text: str) -> str:
    """Leaves no trailing white space, no runs of blank lines outside code, and one final newline."""
    lines = [line.rstrip() for line in text.strip().split("\n")]
    fenced = fenced_numbers(lines)
    kept = [line for number, line in enumerate(lines) if line or lines[number - 1] or number in fenced]
    return "\n".join([*kept, ""])


def _closes(line: str, fence: str) -> bool:
    return line.startswith(fence) and not line.strip(fence[0])


def _longest_backtick_run(text: str) -> int:
    return max(map(len, re.findall("`+", text))) if "`" in text else 0


def _split_code_spans(line: str) -> Iterator[tuple[str, bool]]:
    """Yields each piece, and whether it is a code span: a run of backticks up to the next equal run."""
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
