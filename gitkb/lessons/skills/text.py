"""Writes a candidate up as a SKILL.md: what to do, the fix and its guards, then when, why and the evidence."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

from gitkb.lessons.lint.skills import MAX_DESCRIPTION_LENGTH
from gitkb.lessons.model import Mention, Occurrences
from gitkb.lessons.pages.drafts import draft_pages, title_of
from gitkb.lessons.pages.rendering import origin_line, statement_of
from gitkb.lessons.records import Candidate
from gitkb.lessons.skills.decided import MEMBERS_KEY, member_key
from gitkb.lessons.skills.examples import find_examples
from gitkb.lessons.skills.incidents import related_incidents
from gitkb.lessons.skills.occurrences import occurrences_of
from gitkb.lessons.skills.themes import first_conflict
from gitkb.lessons.state.catalog import load_pages
from gitkb.store import frontmatter
from gitkb.store.pages import Page
from gitkb.store.project import Project
from gitkb.store.templates import render_template
from gitkb.text.file_kinds import is_beside_the_code
from gitkb.text.formatters import shielded
from gitkb.text.markdown import unescaped
from gitkb.text.plain import shorten
from gitkb.text.secrets import redact
from gitkb.text.tokens import keywords, terms

T = TypeVar("T")

# An agent reads all of a skill into its context, so the evidence is a sample. The wordings are all kept.
_EXPLANATIONS = 3
_EXCERPTS = 3
_GUARDS = 20
_PATHS = 12
_ORIGINS = 12
_EXPLANATION_LENGTH = 700
_POINTER = r"(?im)^(?:Files: .*|(?:fix(?:es)?|closes?|resolves?|refs?):?(?:,? [\w./-]*#\d+)+\.?)$"
_ADVICE_HEADINGS = "Core Principle|Implementation Approach|Key Points"
_TOPICS = 5
_PATHS_IN_DESCRIPTION = 3


class SkillText(NamedTuple):
    description: str
    body: str


def draft_skill(project: Project, candidate: Candidate) -> SkillText:
    ids = {lesson.id for lesson in candidate.lessons}
    texts = list(dict.fromkeys(lesson.text for lesson in candidate.lessons))
    pages = [page for page in load_pages(project) if page.stem in ids or not ids.isdisjoint(page.lessons)]
    occurrences = occurrences_of(project, candidate.lessons)
    drafts = draft_pages(project, [found for found in occurrences if _is_in_clone(project, found)])
    anchors = {mention: draft.paths for draft in drafts for mention in draft.mentions}
    mentions = list(anchors) or list(chain.from_iterable(occurrences))

    # Once a lesson has a page, that page says which files and guards it has.
    flushed = {id_ for page in pages for id_ in page.lessons}
    waiting = [mention for mention in anchors if mention.id not in flushed]
    paths = _main_paths([*(anchors[mention] for mention in waiting), *(page.paths for page in pages)])
    guards = [*(mention.guards for mention in waiting), *(page.guards for page in pages)]
    commits = {mention.commit for mention in mentions if mention.commit}
    title = title_of(texts[0])
    topics = _topics(texts)
    values = {
        "title": title,
        "category": candidate.category,
        "occurrences": candidate.occurrences,
        "specs": [spec for spec in candidate.specs if spec != "general"],
        "wordings": texts,
        "conflict": list(first_conflict(texts) or ()),
        "topics": topics,
        "other_wordings": [text for text in texts if statement_of(text, title)],
        "advice": _written_under(_ADVICE_HEADINGS, pages),
        "examples": find_examples(project, anchors),
        "guards": _commonest(chain.from_iterable(guards), _GUARDS),
        "conditions": _written_under("When to Apply", pages),
        "paths": paths,
        "explanations": _commonest(filter(None, map(_reason, mentions)), _EXPLANATIONS),
        "excerpts": _commonest([draft.excerpt for draft in drafts if draft.excerpt], _EXCERPTS),
        "incidents": related_incidents(project, texts, commits, paths),
        "origins": _commonest(filter(None, map(origin_line, mentions)), _ORIGINS),
        "pages": [page.path for page in pages[:_PATHS]],
    }
    body = _inert(redact(render_template(project, "skill.md", values)))
    return SkillText(_description(texts[0], topics, paths), body)


def skill_file(name: str, candidate: Candidate, text: SkillText) -> str:
    """gitkb writes the front matter itself, since it is the only record that these lessons were approved."""
    # The reference validator ends the front matter at the first `---`, even inside a value.
    description = re.sub("-{3,}", "--", text.description)
    members = " ".join(member_key(lesson.id) for lesson in candidate.lessons)
    metadata = {"category": candidate.category, MEMBERS_KEY: members}
    meta = {"name": name, "description": description, "metadata": metadata}
    return frontmatter.render(meta, shielded(text.body))


def _is_in_clone(project: Project, mentions: Occurrences) -> bool:
    """A page may remember a commit that a squash or a shallow clone has left behind."""
    return all(mention.subject or not mention.commit or project.repo.resolve(mention.commit) for mention in mentions)


def _main_paths(anchors: Iterable[Sequence[str]]) -> list[str]:
    """Leaves out the tests and docs that came with the code."""
    paths = list(chain.from_iterable(anchors))
    return _commonest([path for path in paths if not is_beside_the_code(path)] or paths, _PATHS)


def _reason(mention: Mention) -> str:
    """Gives the commit's explanation, unless it only repeats the lesson or points at files and issues."""
    explanation = re.sub(_POINTER, "", mention.explanation).strip()
    if set(terms(explanation)).issubset(terms(mention.text)):
        return ""
    return shorten(explanation, _EXPLANATION_LENGTH)


def _written_under(headings: str, pages: Sequence[Page]) -> list[str]:
    """Gives what people wrote in those sections. The lines that flush wrote there repeat the paths."""
    passages = []
    for page in pages:
        for section in re.findall(rf"(?ims)^#{{2,4}} (?:{headings}) *\n(.*?)(?=^#{{2,6}} |\Z)", page.body):
            written = re.sub(r"(?m)^- When changing `.*\n?", "", section)
            passages.append(shorten(unescaped(written).strip(), _EXPLANATION_LENGTH))
    return _commonest(filter(None, passages), _EXPLANATIONS)


def _description(text: str, topics: Sequence[str], paths: Sequence[str]) -> str:
    """Gives all that an agent sees when it decides whether to load the skill."""
    what = shorten(text, MAX_DESCRIPTION_LENGTH // 3).rstrip(".。")
    when = f"Use when writing or reviewing code that involves {_either(topics)}" if topics else "Use when that comes up"
    where = f", or when changing {_either(paths[:_PATHS_IN_DESCRIPTION])}" if paths else ""
    # Agents put descriptions between XML tags, and some refuse one that holds a tag of its own.
    description = re.sub(r"<(/?[A-Za-z][^<>]{0,80})>", r"[\1]", f"{what}. {when}{where}.")
    return _inert(shorten(description, MAX_DESCRIPTION_LENGTH - 100))[:MAX_DESCRIPTION_LENGTH]


def _inert(text: str) -> str:
    """Claude Code runs !`command` as it loads a skill. A commit message must not be able to ask for that."""
    return text.replace("!`", "! `")


def _either(items: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _topics(texts: Sequence[str]) -> list[str]:
    """Joins the keywords that always stand together, as "exponential backoff" does."""
    topics: list[str] = []
    for word in _shared_keywords(texts):
        phrase = f"{topics[-1]} {word}" if topics else None
        if phrase and sum(phrase.lower() in text.lower() for text in texts) >= min(2, len(texts)):
            topics[-1] = phrase
        else:
            topics.append(word)
    return topics


def _shared_keywords(texts: Sequence[str]) -> list[str]:
    """Gives the keywords that most wordings share, in the order in which they appear."""
    shared = Counter(term for text in texts for term in set(terms(text)))
    spellings: dict[str, str] = {}
    for text in texts[:20]:
        for word in keywords(text, 8):
            spellings.setdefault("".join(terms(word)), word)
    uses = {word: min((shared[term] for term in terms(word)), default=0) for word in spellings.values()}
    common = [word for word in uses if uses[word] > 1] or list(uses)
    # "Idempotency-Key" says all that "idempotency" and "key" do.
    common = [word for word in common if not any(set(terms(word)) < set(terms(other)) for other in common)]
    best = sorted(common, key=lambda word: -uses[word])[:_TOPICS]
    return [word for word in common if word in best]


def _commonest(items: Iterable[T], limit: int) -> list[T]:
    return [item for item, _ in Counter(items).most_common(limit)]
