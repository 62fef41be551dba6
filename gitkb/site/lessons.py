"""Makes articles of knowledge pages and pending lessons."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache

from gitkb.git.command import literal
from gitkb.git.memo import once_per_state
from gitkb.git.repository import Repository
from gitkb.lessons.model import Mention, occurrences_by_id
from gitkb.lessons.pages.rendering import origin_line
from gitkb.lessons.state.catalog import load_pages
from gitkb.lessons.state.history import history_mentions
from gitkb.lessons.state.pending import added_by_hand
from gitkb.recall.model import Entry, Found
from gitkb.site.model import Article, Source
from gitkb.site.trimming import lift_metadata, trimmed
from gitkb.store.pages import TABLE_ROWS, Page, listed
from gitkb.store.project import Project
from gitkb.text.markdown import inline, prose
from gitkb.text.plain import one_line, printable
from gitkb.text.secrets import redact

_FORGE = r"(?:\w+://)?(?:[^/]*@)?(github\.com|gitlab\.com|codeberg\.org)(?::\d+/|[:/])([\w./-]+?)(?:\.git)?/?"


def lesson_articles(project: Project, found: Mapping[str, Found], renames: Mapping[str, str]) -> Iterator[Article]:
    """`found` is by address."""
    pages = {page.path: page for page in load_pages(project)}
    in_history = occurrences_by_id([*history_mentions(project), *added_by_hand(project)])
    forge = _forge(project.repo)
    for address, each in found.items():
        entry, page = each.entry, pages.get(each.entry.path or "")
        told = [mention for id_ in entry.lessons for mention in in_history.get(id_, ())]
        remembered = _remembered(page, entry.lessons) if page else []
        # A squash takes commits away, and a repeat after the flush adds one: the longer list knows more.
        mentions = told if len(told) >= len(remembered) else remembered
        reachable = {mention.commit for mention in told}
        sources = [_source(mention, forge, mention.commit in reachable) for mention in mentions]
        markdown, facts = _page_text(page, mentions) if page else (_pending_text(entry, told), {})
        yield Article(
            address=address,
            id=entry.id,
            type=entry.type,
            category=redact(entry.category),
            title=entry.title,
            summary=_summary(entry, told),
            markdown=markdown,
            path=entry.path,
            day=min((s.day for s in sources if s.day), default="") or _day_added(project).get(entry.path or "", ""),
            doubts={doubt: _shown(reason) for doubt, reason in each.doubts.items()},
            facts=facts,
            files=list(dict.fromkeys(_shown(renames.get(path, path)) for path in entry.anchors)),
            sources=sources,
        )


def _remembered(page: Page, lessons: Collection[str]) -> list[Mention]:
    return [
        Mention(
            s.id, page.type, s.text, s.category, s.spec or "general", s.role or "", s.task, s.commit, s.author, s.date
        )
        for s in page.sources
        if s.id in lessons
    ]


def _source(mention: Mention, forge: str, reachable: bool) -> Source:
    role = mention.role if mention.role != mention.author else ""
    work = [mention.spec if mention.spec != "general" else "", role, mention.task and f"task {mention.task}"]
    return Source(
        commit=mention.commit or "",
        url=f"{forge}/commit/{mention.commit}" if forge and mention.commit and reachable else "",
        subject=_shown(mention.subject),
        credit=_shown(", ".join(filter(None, [mention.author, *work]))),
        day=_shown(mention.date or "")[:10],
        reachable=reachable,
    )


def _page_text(page: Page, mentions: Sequence[Mention]) -> tuple[str, dict[str, str]]:
    """The body without what the site shows around it, and the page's metadata by label."""
    body, table = lift_metadata(redact(printable(page.body)))
    meta = {**table, **page.details, "keywords": page.keywords or table.get("keywords")}
    facts = {label.capitalize(): _shown(", ".join(listed(meta.get(key)))) for label, key in TABLE_ROWS.items()}
    title = inline(page.title)
    origins = (f"- {origin_line(mention)}" for mention in mentions)
    body = trimmed(body, {f"**{title}**", f"**{title}.**", f"**{title}。**", *origins})
    return body, {label: value for label, value in facts.items() if value and label != "Category"}


def _pending_text(entry: Entry, mentions: Sequence[Mention]) -> str:
    statement = f"**{inline(entry.text)}**" if entry.text.rstrip(".。") != entry.title else ""
    explanations = dict.fromkeys(prose(redact(printable(mention.explanation))) for mention in mentions)
    return "\n\n".join(filter(None, [statement, *explanations]))


def _summary(entry: Entry, mentions: Sequence[Mention]) -> str:
    """What a list says below the title."""
    wording = entry.text.partition("\n")[0]
    if wording.rstrip(".。") != entry.title:
        return wording
    return next((_shown(mention.explanation) for mention in mentions if mention.explanation), "")


@once_per_state
def _day_added(project: Project) -> dict[str, str]:
    """When each page was first committed, for those that were written by hand and name no date."""
    if not project.repo.head:
        return {}
    git, folder = project.repo.git, literal(project.config.pages_dir)
    commits = git.run("rev-list", "--no-merges", "HEAD", "--", folder)
    options = ("--stdin", "--root", "-r", "-z", "--no-renames", "--diff-filter=A", "--name-only", "--format=%as")
    days, day = {}, ""
    for field in git.fields("diff-tree", *options, "--", folder, stdin=commits):
        if "/" in field:
            days[field.lstrip("\n")] = day
        else:
            day = field
    return days


def _forge(repo: Repository) -> str:
    """The repository's web address, without the credentials that a remote's URL may hold."""
    found = re.fullmatch(_FORGE, repo.setting("remote.origin.url") or "")
    return f"https://{found[1]}/{found[2]}" if found else ""


@lru_cache(maxsize=4096)  # Authors, files and phases recur on thousands of pages.
def _shown(text: str) -> str:
    return one_line(redact(printable(text)))
