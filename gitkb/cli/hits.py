"""Shows what was recalled."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from gitkb.cli.output import Line, styled
from gitkb.recall.model import DOCUMENT, Entry, Found
from gitkb.recall.words.passages import marked
from gitkb.text.plain import shorten

if TYPE_CHECKING:
    from gitkb.recall.hits import Hit, Shown


def hit_lines(hits: Sequence[Found]) -> Iterator[Line]:
    for position, hit in enumerate(hits):
        if position:
            yield ""
        yield from _lines_of(hit)


def _lines_of(hit: Found) -> Iterator[Line]:
    entry = hit.entry
    if entry.lessons:
        headline = shorten(entry.statement, 300)
        passage = hit.passage
    else:
        headline = entry.title
        passage = hit.passage or shorten(entry.text, 240)
    yield [styled(f"{label(entry)} ", "cyan"), *_with_matches_in_bold(headline, hit.words)]
    repeats_headline = passage.strip("…")[:80] in headline
    if not repeats_headline:
        yield ["  ", *_with_matches_in_bold(passage, hit.words)]
    yield from doubt_lines(hit.doubts.values())
    yield styled(f"  {whereabouts(entry)}", "dim")


def label(entry: "Entry | Hit") -> str:
    return f"[{entry.type}:{entry.category}]" if entry.category else f"[{entry.type}]"


def doubt_lines(reasons: Iterable[str]) -> Iterator[Line]:
    for reason in reasons:
        yield [styled("  doubt: ", "yellow"), reason]


def state(entry: "Entry | Hit") -> str:
    """Says why an entry has no page in this work tree, and is empty if it has one."""
    if entry.repository:
        return f"in {entry.repository}"
    if entry.branch:
        return f"on branch {entry.branch}"
    return "" if entry.path else "pending"


def whereabouts(entry: "Entry | Shown") -> str:
    if entry.type == DOCUMENT:
        return f"{entry.id}  {entry.source}"
    lesson_id = entry.id if entry.lessons else ""
    source = f"({entry.source})" if entry.source else ""
    return "  ".join(filter(None, [lesson_id, state(entry), entry.path, source]))


def _with_matches_in_bold(text: str, words: Sequence[str]) -> list[str]:
    return [styled(piece, "bold") if is_match else piece for piece, is_match in marked(text, words)]
