"""Brings the embedding model, where one is switched on, to the choice of pages and passages."""

from collections.abc import Sequence

from gitkb.store.cache import uses_cache
from gitkb.store.meaning.choice import meaning_if_usable
from gitkb.store.project import Project
from gitkb.wiki.answers.candidates import Candidate
from gitkb.wiki.answers.ranking import Ranked
from gitkb.wiki.storage.catalog import Catalog
from gitkb.wiki.storage.pages import Page
from gitkb.wiki.storage.vault import Vault

MAX_PASSAGES_READ = 200  # A manual has too many for the model to read while somebody waits.

_PAGES_BY_MEANING = 3
_RELATED_PAGE = 0.25


def close_pages(vault: Vault, request: str, besides: Sequence[Page]) -> list[Page]:
    """Gives the few other pages whose title and summary are closest to the request."""
    known = {page.name for page in besides}
    pages = [page for page in Catalog(vault).pages() if page.type != "synthesis" and page.name not in known]
    closeness = _closeness(vault.project, request, [f"{page.title}. {page.summary}" for page in pages])
    related = [number for number in closeness if closeness[number] >= _RELATED_PAGE]
    related.sort(key=lambda number: -closeness[number])
    closest = [vault.page(pages[number].name) for number in related[:_PAGES_BY_MEANING]]
    return [page for page in closest if page]


def passage_closeness(
    vault: Vault, request: str, by_words: Sequence[Ranked], candidates: Sequence[Candidate]
) -> dict[int, float]:
    """Gives the closeness by position in `candidates`. The model reads first those that are best by their words."""
    positions = {id(candidate): position for position, candidate in enumerate(candidates)}
    in_order = [*(positions[id(each.candidate)] for each in by_words), *range(len(candidates))]
    read = list(dict.fromkeys(in_order))[:MAX_PASSAGES_READ]
    closeness = _closeness(vault.project, request, [_gist(candidates[position]) for position in read])
    return {read[number]: value for number, value in closeness.items()}


def _gist(candidate: Candidate) -> str:
    return ". ".join(filter(None, [*candidate.headings[-1:], candidate.header, candidate.text]))


@uses_cache
def _closeness(project: Project, request: str, texts: Sequence[str]) -> dict[int, float]:
    meaning = meaning_if_usable(project)
    return meaning.closeness(request, dict(enumerate(texts))) if meaning else {}
