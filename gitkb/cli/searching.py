"""Runs a search and shows its hits."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from gitkb.cli.output import Line, Output
from gitkb.store.lookahead import looking_ahead

if TYPE_CHECKING:
    from gitkb.recall.model import Found

DEFAULT_LIMIT = 10


@looking_ahead()
def show_search(
    words: Sequence[str],
    out: Output,
    *,
    kind: str | None = None,
    category: str | None = None,
    limit: int = DEFAULT_LIMIT,
) -> None:
    from gitkb.git.repository import Repository
    from gitkb.recall.search import search
    from gitkb.store.project import Project

    # `KnowledgeBase.search` makes this same call, but importing dataclasses for its hits costs nearly a Python start.
    project = Project(Repository.discover(read_head=True), out)
    hits = search(project, " ".join(words), kind=kind, category=category, limit=limit)
    out.show({"hits": [hit.record() for hit in hits]}, lambda _: _render(hits))


def _render(hits: "Sequence[Found]") -> Iterable[Line]:
    from gitkb.cli.hits import hit_lines

    return hit_lines(hits) if hits else ["Nothing matches."]
