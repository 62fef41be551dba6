"""Writes a candidate up as a SKILL.md: what to do, when, why, and the evidence for it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

from gitkb.lessons.lint.skills import MAX_DESCRIPTION_LENGTH
from gitkb.lessons.model import Mention, occurrences_by_id
from gitkb.lessons.pages.drafts import draft_pages, title_of
from gitkb.lessons.pages.rendering import origin_line
from gitkb.lessons.records import Candidate
from gitkb.lessons.skills.candidates import first_conflict
from gitkb.lessons.skills.decided import MEMBERS_KEY, member_key
from gitkb.lessons.state.catalog import discards, load_pages, page_mentions
from gitkb.lessons.state.history import history_mentions
from gitkb.lessons.state.pending import pending
from gitkb.lessons.state.similar import Lookalikes
from gitkb.store import frontmatter
from gitkb.store.pages import Page
from gitkb.store.project import Project
from gitkb.store.templates import render_template
from gitkb.text.formatters import shielded
from gitkb.text.markdown import unescaped
from gitkb.text.plain import shorten
from gitkb.text.secrets import redact
from gitkb.text.tokens import keywords, terms

T = TypeVar("T")

# An agent reads all of a skill into its context, so the evidence is a sample. The wordings are all kept.
_EXPLANATIONS, _EXCERPTS, _INCIDENTS, _PATHS, _ORIGINS = 3, 3, 5, 12, 12
_EXPLANATION_LENGTH = 700
_POINTER = r"(?im)^(?:Files: .*|(?:fix(?:es)?|closes?|resolves?|refs?):?(?:,? [\w./-]*#\d+)+\.?)$"
_TOPICS, _PATHS_IN_DESCRIPTION = 5, 3


class SkillText(NamedTuple):
    description: str
    body: str


class _Incident(NamedTuple):
    text: str
    where: str  # Its page, or its id while it is pending.


def draft_skill(project: Project, candidate: Candidate) -> SkillText:
    ids = {lesson.id for lesson in candidate.lessons}
    texts = list(dict.fromkeys(lesson.text for lesson in candidate.lessons))
    committed, all_pages = occurrences_by_id(history_mentions(project, ids)), load_pages(project)
    known = occurrences_by_id(page_mentions(project, "pattern")) | committed | pending(project)
    mentions = [mention for lesson in candidate.lessons for mention in known.get(lesson.id, ())]
    pages = [page for page in all_pages if page.stem in ids or not ids.isdisjoint(page.lessons)]
    # Only commits that history still holds can be quoted; for the rest, a page kept the paths.
    drafts = draft_pages(project, committed.values())
    anchors = [*(draft.paths for draft in drafts), *(page.paths for page in pages)]
    paths = _commonest(chain.from_iterable(anchors), _PATHS)
    topics = _topics(texts)
    conditions = _commonest(filter(None, map(_when_to_apply, pages)), _EXPLANATIONS)
    explanations = (_reason(mention) for draft in drafts for mention in draft.mentions)
    values = {
        "title": title_of(texts[0]),
        "category": candidate.category,
        "occurrences": candidate.occurrences,
        "specs": [spec for spec in candidate.specs if spec != "general"],
        "wordings": texts,
        "conflict": list(first_conflict(texts) or ()),
        "topics": topics,
        "conditions": conditions,
        "paths": paths,
        "explanations": _commonest(filter(None, explanations), _EXPLANATIONS),
        "excerpts": _commonest([draft.excerpt for draft in drafts if draft.excerpt], _EXCERPTS),
        "incidents": _related_incidents(project, all_pages, texts, mentions),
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


def _reason(mention: Mention) -> str:
    """The commit's explanation, without the lines that only point at files or issues."""
    return shorten(re.sub(_POINTER, "", mention.explanation).strip(), _EXPLANATION_LENGTH)


def _when_to_apply(page: Page) -> str:
    """What a person wrote under that heading. The lines that flush wrote there repeat the paths."""
    section = re.search(r"(?ims)^#{2,4} When to Apply *\n(.*?)(?=^#{1,6} |\Z)", page.body)
    written = re.sub(r"(?m)^- When changing `.*\n?", "", section[1]) if section else ""
    return shorten(unescaped(written).strip(), _EXPLANATION_LENGTH)


def _description(text: str, topics: Sequence[str], paths: Sequence[str]) -> str:
    """All that an agent sees when it decides whether to load the skill."""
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
    """The keywords that most wordings share."""
    shared = Counter(term for text in texts for term in set(terms(text)))
    words: dict[str, str] = {}
    for word in (word for text in texts[:20] for word in keywords(text, 8)):
        words.setdefault("".join(terms(word)), word)
    uses = {word: min((shared[term] for term in terms(word)), default=0) for word in words.values()}
    common = [word for word in uses if uses[word] > 1] or list(uses)
    # "Idempotency-Key" says all that "idempotency" and "key" do.
    common = [word for word in common if not any(set(terms(word)) < set(terms(other)) for other in common)]
    best = sorted(common, key=lambda word: -uses[word])[:_TOPICS]
    topics: list[str] = []
    for word in (word for word in common if word in best):
        # Words that always stand together are one topic, as "exponential backoff" is.
        phrase = f"{topics[-1]} {word}" if topics else None
        if phrase and sum(phrase.lower() in text.lower() for text in texts) >= min(2, len(texts)):
            topics[-1] = phrase
        else:
            topics.append(word)
    return topics


def _related_incidents(
    project: Project, pages: Sequence[Page], texts: Sequence[str], mentions: Sequence[Mention]
) -> list[_Incident]:
    """Those recorded in the same commit as the pattern, then those in similar words."""
    gone = discards(project)
    incidents = {
        _Incident(page.title, page.path): {source.commit for source in page.sources}
        for page in pages
        if page.type == "incident" and page.id not in gone
    }
    for id_, found in pending(project).items():
        if found[0].type == "incident":
            incidents[_Incident(title_of(found[0].text), id_)] = {mention.commit for mention in found}
    commits = {mention.commit for mention in mentions} - {None}
    together = [incident for incident, theirs in incidents.items() if theirs & commits]
    alike = Lookalikes(((incident.text, incident) for incident in incidents), texts).closest(texts, _INCIDENTS)
    return list(dict.fromkeys(together + alike))[:_INCIDENTS]


def _commonest(items: Iterable[T], limit: int) -> list[T]:
    return [item for item, _ in Counter(items).most_common(limit)]
