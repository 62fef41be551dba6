"""Shows what was recalled."""

from collections.abc import Iterator, Sequence

from gitkb.cli.output import Line, styled
from gitkb.recall.hits import Hit
from gitkb.recall.passages import marked
from gitkb.text.plain import shorten


def hit_lines(hits: Sequence[Hit]) -> Iterator[Line]:
    for place, hit in enumerate(hits):
        if place:
            yield ""
        headline = hit.title if hit.passage and hit.id.startswith("wiki/") else shorten(hit.statement, 300)
        yield [styled(f"{label(hit)} ", "cyan"), *_marked(headline, hit.words)]
        if hit.passage and hit.passage.strip("…")[:80] not in headline:
            yield ["  ", *_marked(hit.passage, hit.words)]
        yield from doubt_lines(hit)
        yield styled(f"  {whereabouts(hit)}", "dim")


def label(hit: Hit) -> str:
    return f"[{hit.type}:{hit.category}]" if hit.category else f"[{hit.type}]"


def doubt_lines(hit: Hit) -> Iterator[Line]:
    return ([styled("  doubt: ", "yellow"), reason] for reason in hit.doubt_reasons)


def whereabouts(hit: Hit) -> str:
    state = f"on branch {hit.branch}" if hit.branch else "" if hit.path else "pending"
    named_by_path = hit.path and hit.path.endswith(f"{hit.id}.md")
    return "  ".join(filter(None, ["" if named_by_path else hit.id, state, hit.path, hit.source and f"({hit.source})"]))


def _marked(text: str, words: Sequence[str]) -> list[str]:
    return [styled(piece, "bold") if is_match else piece for piece, is_match in marked(text, words)]
