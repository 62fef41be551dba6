"""Writes and commits one page from what a person says."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from gitkb.errors import GitkbError
from gitkb.git.history import MAX_MESSAGE_BYTES, Commit, read_commits
from gitkb.lessons.actions.discard import refuse_discarded
from gitkb.lessons.actions.editing import free_path
from gitkb.lessons.actions.refresh import refresh_buffer
from gitkb.lessons.model import Mention
from gitkb.lessons.pages.drafts import Draft, draft_pages
from gitkb.lessons.pages.evidence import MAX_ANCHORS
from gitkb.lessons.pages.rendering import SECTIONS, name_of, render_page
from gitkb.lessons.state.catalog import pages_holding
from gitkb.lessons.state.history import author_of
from gitkb.lessons.state.pending import pending
from gitkb.lessons.syntax.message import spec_of, subject_and_explanation
from gitkb.lessons.syntax.tags import read_source, read_tag
from gitkb.lessons.syntax.wording import checked_text, checked_type, refuse_secret, refuse_unknown_category
from gitkb.store.config import PHASES, SEVERITIES
from gitkb.store.files import size_label
from gitkb.store.pages import stem_of
from gitkb.store.project import Project
from gitkb.store.transaction import transaction
from gitkb.text.formatters import appended
from gitkb.text.keys import lesson_id
from gitkb.text.markdown import prose
from gitkb.text.plain import one_line, printable
from gitkb.text.tokens import unaccented

MAX_ANSWER_LENGTH = 20_000
MAX_NAME_LENGTH = 100

# The metadata that each type has, with the values allowed; any other answer is a section of the template.
DETAILS: dict[str, dict[str, Sequence[str]]] = {
    "pattern": {"phases": PHASES[1:]},
    "incident": {"discovered_phase": PHASES, "should_detect_at": PHASES, "severity": SEVERITIES},
    "reference": {"source": ()},
}


@dataclass(frozen=True)
class Added:
    pages: list[str]
    commit: str


def add_page(
    project: Project,
    kind: str,
    text: str,
    *,
    category: str | None = None,
    name: str | None = None,
    answers: Mapping[str, str] | None = None,
    paths: Sequence[str] = (),
    from_commit: str | None = None,
) -> Added:
    """`answers` holds sections and metadata, by their names in the template."""
    kind = checked_type(kind)
    tag = read_tag(one_line(text))
    if tag:  # The text was pasted from a commit or the buffer.
        if tag.type != kind:
            raise GitkbError(f"the text is tagged [{tag.type.upper()}], but the type is {kind}", "mend one of them")
        text, _ = read_source(tag.text)
        category = category or tag.category
    text = checked_text(text)
    category = category.strip().lower() if category else None
    refuse_unknown_category(category, project.config)
    details, sections = sorted_answers(kind, answers or {})
    name = None if name is None else checked_name(name)
    said = Mention(lesson_id(kind, text), kind, text, category)
    if from_commit is not None:
        said = _learned_in(checked_commit(project, from_commit), said)
    with transaction(project.repo, "add a page") as changes:
        draft = _draft(project, said)
        anchors = list(dict.fromkeys([*paths, *draft.paths]))
        if said.commit and not anchors:
            reason = f"it changed none or over {MAX_ANCHORS}, or this clone lacks its parent"
            project.reporter.warn(f"commit {said.commit[:7]} gives the lesson no files: {reason}; --path names some")
        draft = draft._replace(details={**draft.details, **details}, sections=sections, paths=anchors)
        prefix = f"{kind}-{draft.category}-"
        name = name or name_of(draft.title) or draft.mentions[0].id
        path = free_path(project, prefix + name.removeprefix(prefix), project.config.pages_dir)
        changes.write(path, _with_every_answer(project, draft))
        commit = changes.commit(project.config.subject("add", "docs(knowledge): add {page}", page=stem_of(path)))
        refresh_buffer(project)
    return Added([path], commit)


def checked_commit(project: Project, revision: str) -> Commit:
    commit_hash = project.repo.resolve(revision)
    if not commit_hash:
        raise GitkbError(f"'{revision[:60]}' does not name one commit", "give a hash from 'git log', a tag or HEAD~1")
    (commit,) = read_commits(project.repo, [commit_hash], options=["--no-walk"])
    if commit.oversized:
        raise GitkbError(f"the message of {commit.hash[:7]} is over the limit of {size_label(MAX_MESSAGE_BYTES)}")
    return commit


def _learned_in(commit: Commit, said: Mention) -> Mention:
    """Gives the mention that a tag in this commit's message would have made."""
    author = author_of(commit)
    subject, explanation = subject_and_explanation(commit.message)
    return said._replace(
        commit=commit.hash,
        author=author,
        role=author,
        date=commit.date,
        spec=spec_of(subject),
        subject=subject,
        explanation=explanation,
    )


def _draft(project: Project, said: Mention) -> Draft:
    """If the lesson is pending already, its commits are the page's evidence."""
    refuse_discarded(project, said.id)
    twins = pages_holding(project, [said.id]).get(said.id)
    if twins:
        project.reporter.warn(f"{twins[0]} holds the same lesson; 'gitkb fold' joins two pages")
    author = one_line(project.repo.setting("user.name") or "") or None
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    mentions = pending(project).get(said.id, [])
    if said.commit:
        mentions = [said, *(mention for mention in mentions if mention.commit != said.commit)]
    mentions = mentions or [said._replace(author=author, date=now)]
    if said.category:
        mentions = [mention._replace(category=said.category) for mention in mentions]
    (draft,) = draft_pages(project, [mentions])
    return draft


def sorted_answers(kind: str, answers: Mapping[str, str]) -> tuple[dict[str, object], dict[str, str]]:
    """Sorts the answers into metadata and sections, and refuses one that is neither."""
    details: dict[str, object] = {}
    sections = {}
    for key, answer in answers.items():
        if len(answer) > MAX_ANSWER_LENGTH:
            raise GitkbError(f"'{key}' is over the limit of {MAX_ANSWER_LENGTH:,} characters", hint="shorten it")
        refuse_secret(answer, f"'{key}'")
        if key not in SECTIONS and key not in DETAILS[kind]:
            owners = [f"only {other} pages do" for other in DETAILS if key in DETAILS[other]]
            hint = owners[0] if owners else f"the sections are: {', '.join(SECTIONS)}"
            raise GitkbError(f"{kind} pages have no '{key}'", hint)
        if answer.strip() and key in SECTIONS:
            sections[key] = printable(answer).strip("\n")
        elif answer.strip():
            details[key] = _detail(key, one_line(answer), DETAILS[kind][key])
    return details, sections


def _detail(key: str, answer: str, allowed: Sequence[str]) -> str | list[str]:
    if not allowed:
        return answer
    values = answer.lower().replace(",", " ").split() if key == "phases" else [answer.lower()]
    for value in values:
        if value not in allowed:
            raise GitkbError(f"'{value}' is not a value of {key}", hint=f"the values are: {', '.join(allowed)}")
    return list(dict.fromkeys(values)) if key == "phases" else values[0]


def _with_every_answer(project: Project, draft: Draft) -> str:
    """An answer that the template has no place for goes at the end, rather than being lost."""
    page = render_page(project, draft)
    shown = _words(page)
    for key, answer in draft.sections.items():
        without = _words(render_page(project, draft._replace(sections={**draft.sections, key: ""})))
        if _words(answer) - shown or shown == without:
            page = appended(page, f"## {key.replace('_', ' ').capitalize()}\n\n{prose(answer)}")
    return page


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W_]+", text))


def checked_name(name: str) -> str:
    kebab = "-".join(re.findall("[a-z0-9]+", unaccented(name).lower().removesuffix(".md")))
    if not 0 < len(kebab) <= MAX_NAME_LENGTH:
        hint = f"use 1 to {MAX_NAME_LENGTH} ASCII letters, digits and hyphens"
        raise GitkbError(f"'{name[:60]}' cannot name a page", hint)
    return kebab
