"""Shows what was recalled."""

from collections.abc import Iterator, Sequence

from gitkb.cli.output import Line, styled
from gitkb.recall.model import Entry, Found
from gitkb.recall.passages import marked
from gitkb.text.plain import shorten


def hit_lines(hits: Sequence[Found]) -> Iterator[Line]:
    for place, hit in enumerate(hits):
        if place:
            yield ""
        entry = hit.entry
        headline = shorten(entry.statement, 300) if entry.lessons else entry.title
        yield [styled(f"{label(entry)} ", "cyan"), *_marked(headline, hit.words)]
        passage = hit.passage or ("" if entry.lessons else shorten(entry.text, 240))
        if passage.strip("…")[:80] not in headline:
            yield ["  ", *_marked(passage, hit.words)]
        yield from doubt_lines(hit)
        yield styled(f"  {whereabouts(entry)}", "dim")


def label(entry: Entry) -> str:
    return f"[{entry.type}:{entry.category}]" if entry.category else f"[{entry.type}]"


def doubt_lines(hit: Found) -> Iterator[Line]:
    return ([styled("  doubt: ", "yellow"), reason] for reason in hit.doubts.values())


def state(entry: Entry) -> str:
    return f"on branch {entry.branch}" if entry.branch else "" if entry.path else "pending"


def whereabouts(entry: Entry) -> str:
    parts = [entry.id if entry.lessons else "", state(entry), entry.path, entry.source and f"({entry.source})"]
    return "  ".join(filter(None, parts))


def _marked(text: str, words: Sequence[str]) -> list[str]:
    return [styled(piece, "bold") if is_match else piece for piece, is_match in marked(text, words)]
