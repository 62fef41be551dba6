"""Gathers everything that the site shows."""

import re
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

from gitkb.lessons.records import Candidate
from gitkb.lessons.skills.candidates import find_candidates
from gitkb.recall.browse import all_entries
from gitkb.recall.model import WIKI, Found
from gitkb.recall.opening import open_index
from gitkb.recall.related import related
from gitkb.recall.selection import each_once
from gitkb.site.lessons import lesson_articles
from gitkb.site.model import Article, Link
from gitkb.site.wiki import wiki_articles
from gitkb.store.cache import uses_cache
from gitkb.store.project import Project
from gitkb.text.plain import printable
from gitkb.text.tokens import slug
from gitkb.wiki.markup.claims import CITATION

LESSONS_FOLDER, WIKI_FOLDER = "lessons", "wiki"


class Contents(NamedTuple):
    name: str  # Of the repository.
    articles: list[Article]  # Newest first.
    texts: dict[str, str]  # What search reads, by address.
    candidates: list[Candidate]
    homes: dict[str, str]  # The address of each lesson, by id.


@uses_cache
def gather(project: Project) -> Contents:
    # What other worktrees hold is unmerged work, and not this checkout's to publish.
    found = _by_address(each_once(each for each in all_entries(project) if not each.entry.tip))
    index = open_index(project)
    wiki = {address: each for address, each in found.items() if each.entry.type == WIKI}
    lessons = {address: each for address, each in found.items() if address not in wiki}
    made = [*lesson_articles(project, lessons, index.renames()), *wiki_articles(project, wiki)]

    homes = {id_: address for address, each in lessons.items() for id_ in each.entry.lessons}
    candidates = find_candidates(project)
    candidate_of = {homes.get(lesson.id): each.name for each in candidates for lesson in each.lessons}
    links: dict[str, Link] = {found[article.address].entry.key: article.link for article in made}
    others = related([each.entry for each in found.values()])
    articles = [
        article._replace(
            related=[links[other.key] for other in others[found[article.address].entry.key]],
            candidate=candidate_of.get(article.address, ""),
        )
        for article in made
    ]
    articles.sort(key=lambda article: article.day, reverse=True)
    texts = {address: "\n".join([*each.entry.keywords, index.body(each.entry.key)]) for address, each in found.items()}
    texts |= {address: CITATION.sub("", texts[address]) for address in wiki}
    return Contents(_name(project), articles, texts, candidates, homes)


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
