"""Makes articles of knowledge pages and pending lessons."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain

from gitkb.git.command import literal
from gitkb.git.memo import once_per_state
from gitkb.git.repository import Repository
from gitkb.lessons.model import Mention, occurrences_by_id
from gitkb.lessons.pages.details import stated_details
from gitkb.lessons.pages.explanations import quotable_explanation
from gitkb.lessons.pages.rendering import origin_line
from gitkb.lessons.state.catalog import load_pages
from gitkb.lessons.state.history import history_mentions
from gitkb.lessons.state.pending import added_by_hand
from gitkb.recall.model import Entry, Found
from gitkb.site.commits import subjects_in_history
from gitkb.site.model import Article, Source
from gitkb.site.trimming import split_off_metadata, trimmed
from gitkb.store.pages import TABLE_ROWS, Page, listed
from gitkb.store.project import Project
from gitkb.text.markdown import inline, prose
from gitkb.text.plain import one_line, printable
from gitkb.text.quoting import quotable
from gitkb.text.secrets import redact

_FORGE = r"(?:\w+://)?(?:[^/]*@)?(github\.com|gitlab\.com|codeberg\.org)(?::\d+/|[:/])([\w./-]+?)(?:\.git)?/?"


def lesson_articles(project: Project, found: Mapping[str, Found], renames: Mapping[str, str]) -> Iterator[Article]:
    """`found` is by address."""
    pages = {page.path: page for page in load_pages(project)}
    occurrences = occurrences_by_id([*history_mentions(project), *added_by_hand(project)])
    forge = _forge(project.repo)
    subjects = _subjects(project.repo, pages.values(), occurrences.values())
    is_shallow = project.repo.is_shallow
    for address, each in found.items():
        entry = each.entry
        page = pages.get(entry.path or "")
        in_history: list[Mention] = []
        for lesson_id in entry.lessons:
            in_history += occurrences.get(lesson_id, ())
        on_page = _mentions_on_page(page, entry.lessons) if page else []
        # A squash takes commits away, and a repeat after the flush adds one: the longer list knows more.
        mentions = in_history if len(in_history) >= len(on_page) else on_page
        sources = [_source(mention, forge, subjects, is_shallow=is_shallow) for mention in mentions]
        if page:
            markdown, facts = _page_text(page, mentions)
        else:
            markdown, facts = _pending_text(project, entry, in_history), _pending_facts(in_history)
        days = [source.day for source in sources if source.day]
        first_day = min(days) if days else _day_added(project).get(entry.path or "", "")
        yield Article(
            address=address,
            id=entry.id,
            type=entry.type,
            category=redact(entry.category),
            title=entry.title,
            summary=_summary(project, entry, in_history),
            markdown=markdown,
            path=entry.path,
            day=first_day,
            doubts={doubt: _safe_line(reason) for doubt, reason in each.doubts.items()},
            guards=_guards(page, in_history),
            facts=facts,
            files=list(dict.fromkeys(_safe_line(renames.get(path, path)) for path in entry.anchors)),
            other_names=[*entry.lessons, *map(_safe_line, entry.anchors)],
            sources=sources,
        )


def _subjects(repo: Repository, pages: Iterable[Page], occurrences: Iterable[Sequence[Mention]]) -> dict[str, str]:
    """Gives the subject of each lesson's commit that is in this history."""
    tagged = {mention.commit: mention.subject for mention in chain(*occurrences) if mention.commit}
    named = {source.commit for page in pages for source in page.sources if source.commit}
    return tagged | subjects_in_history(repo, named - tagged.keys())


def _guards(page: Page | None, mentions: Sequence[Mention]) -> list[str]:
    guards = page.guards if page else [guard for mention in mentions for guard in mention.guards]
    return [redact(printable(guard)) for guard in dict.fromkeys(guards)]


def _mentions_on_page(page: Page, lessons: Collection[str]) -> list[Mention]:
    return [
        Mention(
            id=source.id,
            type=page.type,
            text=source.text,
            category=source.category,
            spec=source.spec or "general",
            role=source.role or "",
            task=source.task,
            commit=source.commit,
            author=source.author,
            date=source.date,
        )
        for source in page.sources
        if source.id in lessons
    ]


def _source(mention: Mention, forge: str, subjects: Mapping[str, str], *, is_shallow: bool) -> Source:
    commit = mention.commit or ""
    # A shallow clone, such as CI makes, cannot tell a lost commit from an old one.
    lost = bool(commit) and commit not in subjects and not is_shallow
    return Source(
        commit=commit,
        url=f"{forge}/commit/{commit}" if forge and commit and not lost else "",
        subject=_safe_line(quotable(subjects.get(commit, ""))),
        credit=_safe_line(_credit(mention)),
        day=_safe_line(mention.date or "")[:10],
        lost=lost,
    )


def _credit(mention: Mention) -> str:
    parts = [mention.author]
    if mention.spec != "general":
        parts.append(mention.spec)
    if mention.role != mention.author:
        parts.append(mention.role)
    if mention.task:
        parts.append(f"task {mention.task}")
    return ", ".join(filter(None, parts))


def _page_text(page: Page, mentions: Sequence[Mention]) -> tuple[str, dict[str, str]]:
    """Gives the body without what the site shows around it, and the page's metadata by label."""
    body, table = split_off_metadata(redact(printable(page.body)))
    meta = {**table, **page.details, "keywords": page.keywords or table.get("keywords")}
    title = inline(page.title)
    origins = _origin_lines(body, mentions)
    files = (f"- `{path}`" for path in page.paths)
    body = trimmed(body, {f"**{title}**", f"**{title}.**", f"**{title}。**", *origins, *files})
    return body, _facts(meta)


def _origin_lines(body: str, mentions: Sequence[Mention]) -> Iterator[str]:
    """A page's record of a commit lacks its subject, so such a line is known by the hash and credit around that."""
    for mention in mentions:
        origin = f"- {origin_line(mention)}"
        yield origin
        if mention.commit and not mention.subject:
            start, _, credit = origin.partition("` ")
            yield from (line for line in body.split("\n") if line.startswith(start) and line.endswith(credit))


def _pending_text(project: Project, entry: Entry, mentions: Sequence[Mention]) -> str:
    statement = f"**{inline(entry.text)}**" if entry.text.rstrip(".。") != entry.title else ""
    explanations = dict.fromkeys(prose(printable(quotable_explanation(project, mention))) for mention in mentions)
    return "\n\n".join(filter(None, [statement, *explanations]))


def _pending_facts(mentions: Sequence[Mention]) -> dict[str, str]:
    return _facts(stated_details(mentions)) if mentions else {}


def _facts(meta: Mapping[str, object]) -> dict[str, str]:
    facts = {}
    for label, key in TABLE_ROWS.items():
        value = _safe_line(", ".join(listed(meta.get(key))))
        if value and key != "category":
            facts[label.capitalize()] = value
    return facts


def _summary(project: Project, entry: Entry, mentions: Sequence[Mention]) -> str:
    """Gives what a list says below the title."""
    wording = entry.text.partition("\n")[0]
    if wording.rstrip(".。") != entry.title:
        return wording.removeprefix(f"{entry.title}. ").removeprefix(f"{entry.title}。")
    explanations = (quotable_explanation(project, mention) for mention in mentions)
    return _safe_line(next(filter(None, explanations), ""))


@once_per_state
def _day_added(project: Project) -> dict[str, str]:
    """Tells when each page was first committed, for those that were written by hand and name no date."""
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
    """Gives the repository's web address, without the credentials that a remote's URL may hold."""
    found = re.fullmatch(_FORGE, repo.setting("remote.origin.url") or "")
    return f"https://{found[1]}/{found[2]}" if found else ""


@lru_cache(maxsize=4096)  # Authors, files and phases recur on thousands of pages.
def _safe_line(text: str) -> str:
    return one_line(redact(printable(text)))
