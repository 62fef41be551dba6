"""Gathers everything that the site shows."""

import re
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple

from gitkb.lessons.records import Candidate
from gitkb.lessons.skills.candidates import find_candidates
from gitkb.lessons.state.former_ids import former_ids
from gitkb.recall.browse import all_entries
from gitkb.recall.doubts.replacements import replacements
from gitkb.recall.index import Index
from gitkb.recall.model import BACKGROUND, DOCUMENT, WIKI, Entry, Found
from gitkb.recall.opening import open_index
from gitkb.recall.related import related
from gitkb.recall.selection import each_once
from gitkb.site.documents import document_articles, with_sections_joined
from gitkb.site.lessons import lesson_articles
from gitkb.site.model import Article, Link, Searched
from gitkb.site.places import with_places
from gitkb.site.wiki import wiki_articles
from gitkb.store.cache import uses_cache
from gitkb.store.project import Project
from gitkb.text.keys import ID_PATTERN
from gitkb.text.plain import printable
from gitkb.text.tokens import slug
from gitkb.wiki.markup.claims import CITATION

LESSONS_FOLDER, WIKI_FOLDER = "lessons", "wiki"


class Contents(NamedTuple):
    name: str  # Of the repository.
    articles: list[Article]  # Newest first.
    searched: dict[str, list[Searched]]  # By address.
    candidates: list[Candidate]
    lesson_addresses: dict[str, str]  # By id.
    forwarded: dict[str, Link]  # Where each address leads that a lesson had before it was joined or reworded.


@uses_cache
def gather(project: Project) -> Contents:
    # What other worktrees hold is unmerged work, and not this checkout's to publish.
    local = list(each_once(each for each in all_entries(project) if not each.entry.tip))
    found = _by_address(with_sections_joined(local))
    index = open_index(project)
    wiki = {address: each for address, each in found.items() if each.entry.type == WIKI}
    lessons = {address: each for address, each in found.items() if each.entry.type not in BACKGROUND}
    documents = {address: each for address, each in found.items() if each.entry.type == DOCUMENT}
    articles = [*lesson_articles(project, lessons, index.renames()), *wiki_articles(project, wiki)]
    articles += document_articles(project, documents, index.renames())

    addresses: dict[str, str] = {}
    for address, each in lessons.items():
        addresses.update(dict.fromkeys(each.entry.lessons, address))
    candidates = find_candidates(project)
    articles = _with_candidates(articles, candidates, addresses)
    articles = _with_related(articles, found)
    articles = _with_replacements(index, articles, found)
    articles = list(with_places(index, articles, found))
    articles.sort(key=lambda article: article.day, reverse=True)

    searched = _searched(index, found, [each.entry for each in local])
    return Contents(_name(project), articles, searched, candidates, addresses, _forwarded(project, articles, addresses))


def _searched(index: Index, found: Mapping[str, Found], entries: Iterable[Entry]) -> dict[str, list[Searched]]:
    """A section that has no address of its own is on its document's page."""
    by_key = {each.entry.key: address for address, each in found.items()}
    by_path = {each.entry.path: address for address, each in found.items()}
    searched: dict[str, list[Searched]] = {address: [] for address in found}
    for entry in entries:
        text = "\n".join([*entry.keywords, index.body(entry.key)])
        if entry.type == WIKI:
            text = CITATION.sub("", text)
        address = by_key.get(entry.key) or by_path[entry.path]
        searched[address].append(Searched(entry.title, text))
    return searched


def _with_candidates(
    articles: Sequence[Article], candidates: Sequence[Candidate], addresses: Mapping[str, str]
) -> list[Article]:
    candidate_at = {}
    for candidate in candidates:
        for lesson in candidate.lessons:
            candidate_at[addresses.get(lesson.id)] = candidate.name
    return [article._replace(candidate=candidate_at.get(article.address, "")) for article in articles]


def _with_related(articles: Sequence[Article], found: Mapping[str, Found]) -> list[Article]:
    key_at = {address: each.entry.key for address, each in found.items()}
    link_to: dict[str, Link] = {key_at[article.address]: article.link for article in articles}
    related_to = related([each.entry for each in found.values()])
    linked = []
    for article in articles:
        links = [link_to[other.key] for other in related_to[key_at[article.address]]]
        linked.append(article._replace(related=links))
    return linked


def _with_replacements(index: Index, articles: Sequence[Article], found: Mapping[str, Found]) -> list[Article]:
    link_to = {found[article.address].entry.key: article.link for article in articles}
    linked = []
    for article in articles:
        newer = replacements(index, found[article.address]) if "superseded" in article.doubts else []
        links = [link_to[each.entry.key] for each in newer if each.entry.key in link_to]
        linked.append(article._replace(replaced_by=links))
    return linked


def _forwarded(project: Project, articles: Sequence[Article], addresses: Mapping[str, str]) -> dict[str, Link]:
    """`addresses` is by lesson id."""
    link_at = {article.address: article.link for article in articles}
    current_ids = former_ids(project) | {id_: id_ for id_ in addresses}
    forwarded = {}
    for id_, current in current_ids.items():
        address = f"{LESSONS_FOLDER}/{id_}.html"
        if current in addresses and address not in link_at and re.fullmatch(ID_PATTERN, id_):
            forwarded[address] = link_at[addresses[current]]
    return forwarded


def _by_address(found: Iterable[Found]) -> dict[str, Found]:
    """An address follows the id, so a link to a pending lesson still works after its flush."""
    addressed: dict[str, Found] = {}
    for each in found:
        entry = each.entry
        folder = WIKI_FOLDER if entry.type == WIKI else LESSONS_FOLDER
        name = entry.id.removeprefix(f"{WIKI}/").replace("/", "-")
        if not re.fullmatch("[a-z0-9][a-z0-9-]{0,119}", name) or f"{folder}/{name}.html" in addressed:
            name = f"{slug(name) or 'page'}-{sha256(ascii(entry.key).encode()).hexdigest()[:12]}"
        addressed[f"{folder}/{name}.html"] = each
    return addressed


def _name(project: Project) -> str:
    """A linked worktree goes by the name of the main one."""
    common = project.repo.common_dir
    return printable((common.parent if common.name == ".git" else project.root).name)
