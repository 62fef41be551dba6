"""Makes index documents of pages, pending lessons and wiki pages. Secrets are redacted here, once and for all."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import takewhile

from gitkb.bundled import bundled
from gitkb.lessons.model import Mention, category_of, occurrences_by_id
from gitkb.lessons.pages.details import guess_details
from gitkb.lessons.pages.drafts import title_of
from gitkb.lessons.pages.evidence import find_anchors, path_like_words
from gitkb.recall.model import WIKI, Document, Entry, Origin
from gitkb.store.config import TYPES
from gitkb.store.pages import TABLE_ROWS, Page, PageSource, is_page, listed, read_page
from gitkb.store.project import Project
from gitkb.text.markdown import fenced_blocks, inline
from gitkb.text.plain import one_line, printable, shorten
from gitkb.text.secrets import redact

_SUMMARY_LENGTH = 400
_SUMMARY_LINES = 20
_MAX_NAMED_PATHS = 100
_MAX_ORIGINS = 40
_BLOCK_MARK = re.compile(r"\s*(?:>\s?)*(?:[-*+] (?:\[[ xX]\] )?)?(?:When changing (?=`)|Added to (?=`))?")
_INLINE_MARK = re.compile(
    r"(?P<code>`[^`]{1,400}`)|\\(?P<escaped>[!-/:-@\[-`{-~])|\[\[(?:[^\[\]|]{1,200}\|)?(?P<page>[^\[\]]{1,200})\]\]"
    r"|!?\[(?P<link>[^\[\]]{0,200})\]\([^()]{0,500}\)|\[\^[^\[\]]{1,200}\]:?|\*\*|<!--.{0,500}?-->"
    r"| ?[(（](?:[Ss]ource|出典)[:：] ?raw/[^()（）]{1,300}[)）]"
)


def page_document(page: Page, mentions: Sequence[Mention], more_anchors: Iterable[str] = ()) -> Document:
    """`mentions` are those of its lessons in history, which may know of repeats and of rebased commits."""
    body, opening = _plain_text(page)
    title, wordings = _as_corrected(page, body)
    in_history = occurrences_by_id(mentions)
    remembered = [Origin(source.commit, "", source.date or "", False) for source in page.sources if source.commit]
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
        occurrences=max(len(page.sources), sum(map(len, in_history.values())), 1),
        lessons=page.lessons,
        keywords=_redacted(page.keywords),
        phases=_phases(page.details.get("should_detect_at" if page.type == "incident" else "phases")),
        anchors=list(dict.fromkeys(filter(None, [*map(_tidy_path, page.paths), *more_anchors]))),
        origins=_origins(mentions) or remembered,
    )
    named = _named_paths(text if page.lessons else f"{entry.title} {body}")
    unprinted = [redact(wording) for wording in wordings if wording not in body]  # A project's template may do that.
    return Document(entry, "\n".join([*unprinted, body]), named)


def _as_corrected(page: Page, body: str) -> tuple[str, list[str]]:
    """The title and the wordings. People correct a lesson where it stands in bold, and not in the front matter."""
    wordings = page.wordings if page.sources else []
    if wordings and wordings[0] not in body and (bold := re.search(r"(?m)^\*\*(.+)\*\*$", page.body)):
        corrected = _plain_line(bold[1])
        if bold[1] != inline(wordings[0]) and corrected not in (page.title, _plain_line(wordings[0])):
            return title_of(corrected) if page.title == title_of(wordings[0]) else page.title, [corrected]
    return page.title, wordings


def lesson_documents(project: Project, mentions: Sequence[Mention]) -> Iterator[Document]:
    """One for each of these lessons, which are on no page yet."""
    anchors = find_anchors(project, mentions)
    by_id: dict[str, list[Mention]] = {}
    for mention in mentions:
        by_id.setdefault(mention.id, []).append(mention)
    for own in by_id.values():
        paths = (path for mention in _originals(own) for path in anchors[mention])
        yield _lesson_document(own, paths, project.config.categories)


def _lesson_document(mentions: Sequence[Mention], anchors: Iterable[str], categories: Collection[str]) -> Document:
    (occurrences,) = occurrences_by_id(mentions).values()
    first = occurrences[0]
    text, details = redact(first.text), guess_details(first)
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
        phases=_phases(details.get("should_detect_at") or details.get("phases")),
        anchors=list(dict.fromkeys(anchors)),
        origins=_origins(mentions),
    )
    told = dict.fromkeys(part for mention in occurrences[:3] for part in (mention.explanation, mention.subject))
    return Document(entry, redact(printable("\n".join(filter(None, [text, *told])))), _named_paths(text))


def wiki_document(folder: str, name: str, data: bytes) -> Document | None:
    """None for what only finds the way: the log and index at the top, and a folder's own index."""
    if "/" not in name or not is_page(name):
        return None
    page = read_page(f"{folder}/{name}", data)
    body, opening = _plain_text(page)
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


def _plain_text(page: Page) -> tuple[str, str]:
    """The body without markup or what every page says, and its opening prose."""
    lines = redact(printable(page.body)).split("\n")
    kept = list(_plain_lines(lines, page))
    prose = {number: text for number, text, is_prose in kept if is_prose}
    return "\n".join(text for _, text, _ in kept), shorten(one_line(_opening(lines, prose)), _SUMMARY_LENGTH)


def _opening(lines: Sequence[str], prose: Mapping[int, str]) -> str:
    """The first prose, up to the next heading. A quoted note, or one above an SDD page's metadata, is passed over."""
    metadata = next((number for number, line in enumerate(lines) if line.strip().lower() == "## metadata"), 0)
    start = next((n for n in prose if n >= metadata and not lines[n].startswith(">")), min(prose, default=0))
    section = takewhile(lambda number: not lines[number].startswith("##"), range(start, len(lines))[:_SUMMARY_LINES])
    return " ".join(prose[number] for number in section if number in prose)


def _plain_lines(lines: Sequence[str], page: Page) -> Iterator[tuple[int, str, bool]]:
    """Each line worth searching, with its number and whether it is prose."""
    blocks = list(fenced_blocks(lines))
    fences = {number for block in blocks for number in (block[0], block[-1])}
    fenced = {number for block in blocks for number in block}
    for number, line in enumerate(lines):
        if number in fences or not line.strip(" \t-|:=*_"):
            continue
        if number in fenced:
            yield number, line.strip(), False
        elif line.startswith("|"):
            label, *cells = (_plain_line(cell) for cell in line.strip().strip("|").split("|"))
            if label.lower() in ("keywords", "source") and cells != [", ".join(page.keywords)]:
                yield number, " | ".join(cells), False
            elif label.lower() not in TABLE_ROWS and [label, *cells] != ["Field", "Value"]:
                yield number, " | ".join([label, *cells]), False
        elif line.startswith("#"):
            heading = _plain_line(line.lstrip("#"))
            if not heading.endswith(page.title) and heading not in _template_headings():
                yield number, heading, False
        elif line != "Also written as:":
            yield number, _plain_line(_BLOCK_MARK.sub("", line, count=1)), True


def _plain_line(line: str) -> str:
    return _INLINE_MARK.sub(lambda mark: mark[mark.lastgroup] if mark.lastgroup else "", line).strip()


@cache
def _template_headings() -> frozenset[str]:
    paths = (bundled(f"templates/{kind}.md") for kind in TYPES)
    return frozenset(
        re.findall(r"(?m)^##+ (.+)", "\n".join(path.read_text("utf-8") for path in paths if path.exists()))
    )


def _redacted(lines: Sequence[str]) -> list[str]:
    return redact("\n".join(lines)).splitlines()


def _source(told: Mention | PageSource) -> str:
    spec = told.spec if told.spec != "general" else None
    parts = [told.commit and f"commit {told.commit[:7]}", told.author or told.role, (told.date or "")[:10], spec]
    return redact(", ".join(shorten(part, 60) for part in parts if part))


def _originals(mentions: Sequence[Mention]) -> Sequence[Mention]:
    """A merge that lists a lesson's subject is not where it was learned."""
    return [mention for mention in mentions if not mention.listed] or mentions


def _origins(mentions: Sequence[Mention]) -> list[Origin]:
    origins = (Origin(m.commit, redact(m.subject), m.date or "", True) for m in _originals(mentions) if m.commit)
    return list(dict.fromkeys(origins))[-_MAX_ORIGINS:]


def _phases(stated: object) -> list[str]:
    return [phase.lower().replace("requirements", "specifications") for phase in listed(stated)]


def _named_paths(text: str) -> list[str]:
    return list(dict.fromkeys(map(_tidy_path, path_like_words(text))))[:_MAX_NAMED_PATHS]


def _tidy_path(path: str) -> str:
    return path.replace("\\", "/").removeprefix("./").strip("/")
