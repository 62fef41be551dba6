"""Makes index documents of pages, pending lessons and wiki pages. Secrets are redacted here, once and for all."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from gitkb.lessons.model import Mention, category_of, occurrences_by_id
from gitkb.lessons.pages.corrections import as_corrected
from gitkb.lessons.pages.details import stated_details
from gitkb.lessons.pages.drafts import title_of
from gitkb.lessons.pages.evidence import find_anchors, path_like_words
from gitkb.recall.indexing.prose import plain_text
from gitkb.recall.model import WIKI, Document, Entry, Origin
from gitkb.store.pages import Page, PageSource, is_page, listed, read_page
from gitkb.store.project import Project
from gitkb.text.plain import printable, shorten
from gitkb.text.secrets import redact

_MAX_NAMED_PATHS = 100
_MAX_ORIGINS = 40
_COMMITS_SEARCHED = 3  # Of a pending lesson: their subjects and explanations are searched with it.
_MAX_SOURCE_PART = 60


def page_document(page: Page, mentions: Sequence[Mention], more_anchors: Iterable[str] = ()) -> Document:
    """`mentions` are those of its lessons in history, which may know of repeats and of rebased commits."""
    body, opening = plain_text(page)
    title, wordings = as_corrected(page)
    count_in_history = sum(len(occurrences) for occurrences in occurrences_by_id(mentions).values())
    phases_field = "should_detect_at" if page.type == "incident" else "phases"
    text = redact("\n".join(wordings) or opening)
    entry = Entry(
        key=page.path,
        id=page.id,
        type=page.type,
        category=page.category,
        title=redact(title),
        text=text,
        path=page.path,
        source=_source(page.sources[0]) if page.sources else "",
        date=max((source.date or "" for source in page.sources), default=""),
        occurrences=max(len(page.sources), count_in_history, 1),
        lessons=page.lessons,
        keywords=_redacted(page.keywords),
        phases=_phases(page.details.get(phases_field)),
        severity=str(page.details.get("severity") or "").lower(),
        anchors=_page_anchors(page, more_anchors),
        origins=_origins(mentions) or _remembered_origins(page),
    )
    named = _named_paths(text if page.lessons else f"{entry.title} {body}")
    # The body lacks its heading, and a project's own template may leave a wording out.
    unprinted = [redact(wording) for wording in wordings if wording not in body]
    return Document(entry, "\n".join([*unprinted, body]), named)


def _page_anchors(page: Page, more_anchors: Iterable[str]) -> list[str]:
    paths = [*map(_tidy_path, page.paths), *more_anchors]
    return [path for path in dict.fromkeys(paths) if path]


def _remembered_origins(page: Page) -> list[Origin]:
    origins = []
    for source in page.sources:
        if source.commit:
            origins.append(Origin(source.commit, subject="", date=source.date or "", reachable=False))
    return origins


def lesson_documents(project: Project, mentions: Sequence[Mention]) -> Iterator[Document]:
    """Makes one for each of these lessons, which are on no page yet."""
    anchors = find_anchors(project, mentions)
    by_id: dict[str, list[Mention]] = {}
    for mention in mentions:
        by_id.setdefault(mention.id, []).append(mention)
    for lesson_mentions in by_id.values():
        paths = (path for mention in _originals(lesson_mentions) for path in anchors[mention])
        yield _lesson_document(lesson_mentions, paths, project.config.categories)


def _lesson_document(mentions: Sequence[Mention], anchors: Iterable[str], categories: Collection[str]) -> Document:
    (occurrences,) = occurrences_by_id(mentions).values()
    first = occurrences[0]
    text = redact(first.text)
    details = stated_details(occurrences)
    entry = Entry(
        key=first.id,
        id=first.id,
        type=first.type,
        category=category_of(occurrences, categories),
        title=title_of(text),
        text=text,
        source=_source(first),
        date=max(mention.date or "" for mention in occurrences),
        occurrences=len(occurrences),
        lessons=[first.id],
        phases=_phases(details.get("should_detect_at")),
        severity=str(details.get("severity") or "").lower(),
        anchors=list(dict.fromkeys(anchors)),
        origins=_origins(mentions),
    )
    parts = []
    for mention in occurrences[:_COMMITS_SEARCHED]:
        parts += [mention.explanation, mention.subject]
    commit_texts = [part for part in dict.fromkeys(parts) if part]
    body = redact(printable("\n".join([text, *commit_texts])))
    return Document(entry, body, _named_paths(text))


def wiki_document(folder: str, name: str, data: bytes) -> Document | None:
    """Gives None for what only finds the way: the log and index at the top, and a folder's own index."""
    if "/" not in name or not is_page(name):
        return None
    page = read_page(f"{folder}/{name}", data)
    body, opening = plain_text(page)
    other_names = [*listed(page.details.get("aliases")), *listed(page.details.get("tags"))]
    entry = Entry(
        key=f"{WIKI} {name}",
        id=f"{WIKI}/{name[:-3]}",
        type=WIKI,
        category="",
        title=redact(page.title),
        text=opening,
        path=page.path,
        keywords=_redacted([*page.keywords, *other_names]),
    )
    return Document(entry, body)


def _redacted(lines: Sequence[str]) -> list[str]:
    return redact("\n".join(lines)).splitlines()


def _source(occurrence: Mention | PageSource) -> str:
    """Says in which commit, by whom, when and for which spec a lesson was learned."""
    commit = f"commit {occurrence.commit[:7]}" if occurrence.commit else None
    day = (occurrence.date or "")[:10]
    spec = occurrence.spec if occurrence.spec != "general" else None
    parts = [commit, occurrence.author or occurrence.role, day, spec]
    return redact(", ".join(shorten(part, _MAX_SOURCE_PART) for part in parts if part))


def _originals(mentions: Sequence[Mention]) -> Sequence[Mention]:
    """A merge that lists a lesson's subject is not where it was learned."""
    return [mention for mention in mentions if not mention.listed] or mentions


def _origins(mentions: Sequence[Mention]) -> list[Origin]:
    origins = []
    for mention in _originals(mentions):
        if mention.commit:
            origins.append(Origin(mention.commit, redact(mention.subject), mention.date or "", reachable=True))
    return list(dict.fromkeys(origins))[-_MAX_ORIGINS:]


def _phases(stated: object) -> list[str]:
    return [phase.lower().replace("requirements", "specifications") for phase in listed(stated)]


def _named_paths(text: str) -> list[str]:
    return list(dict.fromkeys(map(_tidy_path, path_like_words(text))))[:_MAX_NAMED_PATHS]


def _tidy_path(path: str) -> str:
    return path.replace("\\", "/").removeprefix("./").strip("/")
