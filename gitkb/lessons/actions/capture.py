"""Puts the lessons of a report into git, as one empty commit."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, islice

from gitkb.errors import GitkbError
from gitkb.git.history import MAX_MESSAGE_BYTES
from gitkb.lessons.actions.refresh import refresh_buffer
from gitkb.lessons.model import Mention, occurrences_by_id
from gitkb.lessons.pages.evidence import MAX_ANCHORS
from gitkb.lessons.records import Lesson, as_lessons
from gitkb.lessons.state.history import history_mentions, scan
from gitkb.lessons.state.retired import report_retired
from gitkb.lessons.syntax.details import detail_lines
from gitkb.lessons.syntax.folding import fold, folded_trailer
from gitkb.lessons.syntax.guards import checked_guard
from gitkb.lessons.syntax.near_misses import near_misses
from gitkb.lessons.syntax.reports import Report, parse_reports, with_source
from gitkb.lessons.syntax.tags import source_suffix, trailer_line
from gitkb.lessons.syntax.wording import checked_text, checked_type, refuse_secret, refuse_unknown_category
from gitkb.store.files import size_label
from gitkb.store.project import Project
from gitkb.store.transaction import transaction
from gitkb.text.plain import counted, decode, one_line, shorten
from gitkb.text.secrets import redact

MAX_REPORT_BYTES = 8 << 20
MAX_REPORT_LINES = 200_000
_MAX_NOTE_LENGTH = 1500
_MAX_WARNINGS = 10


@dataclass(frozen=True)
class Captured:
    lessons: list[Lesson]
    commit: str | None = None
    already_captured: int = 0


def report_text(report: str | bytes) -> str:
    """Gives a report's text without a byte order mark or CRLF, and refuses one that is too large."""
    data = report.encode(errors="surrogatepass") if isinstance(report, str) else report
    if len(data) > MAX_REPORT_BYTES:
        raise GitkbError(f"the report is over the limit of {size_label(MAX_REPORT_BYTES)}", hint="split or shorten it")
    return decode(data)


def capture_lesson(
    project: Project,
    kind: str,
    text: str,
    *,
    category: str | None = None,
    spec: str | None = None,
    paths: Sequence[str] = (),
    guard: str | None = None,
) -> Captured:
    """Captures one lesson that is given in parts. `paths` are relative to the root."""
    tag = checked_type(kind).upper()
    if category:
        category = category.strip().lower()
        refuse_unknown_category(category, project.config)
        tag = f"{tag}:{category}"
    lines = [_files_line(project, paths), ""] if paths else []
    lines.append(f"Knowledge: [{tag}] {checked_text(text)}")
    if guard:
        lines.append(f"Guard: {checked_guard(guard).written}")
    captured = capture(project, "\n".join(lines), spec=spec)
    if captured.already_captured and (paths or guard):
        project.reporter.warn("this lesson is recorded already; to change its files or guard, use 'gitkb edit'")
    return captured


def _files_line(project: Project, paths: Sequence[str]) -> str:
    """Refuses a path that names no file, since the lesson would never come back there."""
    listed = one_line(", ".join(paths))
    if len(paths) > MAX_ANCHORS or len(listed) > _MAX_NOTE_LENGTH:
        limit = f"{MAX_ANCHORS} files and {_MAX_NOTE_LENGTH:,} characters"
        raise GitkbError(f"the lesson's files are over the limit of {limit}", hint="name those that matter most")
    sizes = project.repo.blob_sizes([f"HEAD:{path}" for path in paths])
    for path, size in zip(paths, sizes, strict=True):
        if size is None:
            raise GitkbError(f"{path} is not a committed file", hint="correct the path, or commit the file first")
    return f"Files: {listed}"


def capture(
    project: Project, text: str, *, spec: str | None = None, role: str | None = None, task: str | None = None
) -> Captured:
    """`spec`, `role` and `task` fill in what the text leaves unsaid. Capturing a report again adds nothing."""
    if text.count("\n") > MAX_REPORT_LINES:
        raise GitkbError(f"the report is over the limit of {MAX_REPORT_LINES:,} lines", hint="split or shorten it")
    reports = parse_reports(text, project.config.trailers)
    _warn_of_unread_lines(project, reports)
    reports = [report for report in reports if report.mentions]

    defaults = [one_line(value or "") for value in (spec, role, task)]
    mentions: list[Mention] = []
    for report in reports:
        mentions += [with_source(mention, *defaults) for mention in report.mentions]
    lesson_texts = "".join({mention.text for mention in mentions})
    _refuse_oversized(lesson_texts)
    if "\ufffd" in (lesson_texts or text):
        raise GitkbError("the report is not UTF-8 text", hint="convert it, for example with iconv")
    if not mentions:
        return Captured([])
    for mention in mentions:
        refuse_secret(trailer_line(mention), "a lesson in the report")
        refuse_unknown_category(mention.category, project.config)
    report_retired(project, mentions)
    return _commit_new_lessons(project, reports, mentions)


def _warn_of_unread_lines(project: Project, reports: Sequence[Report]) -> None:
    unread = chain.from_iterable(report.unread for report in reports)
    for line, hint in islice(near_misses(unread), _MAX_WARNINGS):
        project.reporter.warn(f"not a lesson: {shorten(redact(line), 70)}; {hint}")
    faults = chain.from_iterable(report.faults for report in reports)
    for fault in dict.fromkeys(faults):
        project.reporter.warn(fault)


def _commit_new_lessons(project: Project, reports: Sequence[Report], mentions: Sequence[Mention]) -> Captured:
    with transaction(project.repo, "capture") as changes:
        earlier = history_mentions(project, {mention.id for mention in mentions})
        captured = {_identity(mention) for mention in earlier}
        new = {}
        repeats = 0
        for mention in mentions:
            identity = _identity(mention)
            if identity in captured:
                repeats += 1
            else:
                new[identity] = mention
        if not new:
            return Captured([], None, repeats)

        _wait_for_next_second(earlier)
        commit = changes.commit(_message(project, reports, list(new.values())))
        committed = occurrences_by_id(scan(project, [f"{commit}^!"]))
        lessons = as_lessons(committed, project.config.categories)
        refresh_buffer(project)
    return Captured(lessons, commit, repeats)


def _identity(mention: Mention) -> tuple[str, str]:
    """Gives a key that survives a commit, which writes the source in one form and lets the author fill the role."""
    return mention.id, source_suffix(mention._replace(role=mention.stated_role, commit=None))


def _wait_for_next_second(earlier: Iterable[Mention]) -> None:
    """Author and date tell a repeat from a copy, so two agents' reports of one lesson must not share a second."""
    now = time.time()
    if any(mention.date and datetime.fromisoformat(mention.date).timestamp() == int(now) for mention in earlier):
        time.sleep(1.02 - now % 1)


def _message(project: Project, reports: Sequence[Report], mentions: Sequence[Mention]) -> str:
    specs = ", ".join(dict.fromkeys(mention.spec for mention in mentions if mention.spec != "general"))
    fields = {"lessons": counted(len(mentions), "lesson"), "count": len(mentions), "spec": shorten(specs, 40)}
    default = "docs(knowledge): capture {lessons}" + (" from {spec}" if specs else "")
    notes = [("Attempted before reporting the block", report.attempted) for report in reports]
    notes += [("Files", report.files) for report in reports]
    body = [fold(f"{label}: {shorten(redact(note), _MAX_NOTE_LENGTH)}") for label, note in notes if note]
    trailers = "\n".join(line for mention in mentions for line in (folded_trailer(mention), *detail_lines(mention)))
    paragraphs = [project.config.subject("capture", default, **fields), *body, trailers]
    message = "\n\n".join(paragraphs)
    _refuse_oversized(message)
    return message


def _refuse_oversized(text: str) -> None:
    if len(text.encode(errors="replace")) >= MAX_MESSAGE_BYTES:
        raise GitkbError(f"the lessons are over the limit of {size_label(MAX_MESSAGE_BYTES)}", hint="split the report")
