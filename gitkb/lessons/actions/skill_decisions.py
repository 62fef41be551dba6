"""Approves a candidate as a skill, or rejects it. Nothing else ever writes a skill."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from hashlib import sha256

from gitkb.errors import GitkbError
from gitkb.lessons.actions.edit import find_target
from gitkb.lessons.actions.refresh import refresh_buffer
from gitkb.lessons.lint.skills import MAX_DESCRIPTION_LENGTH, MAX_NAME_LENGTH, is_skill_name
from gitkb.lessons.records import Candidate
from gitkb.lessons.skills.candidates import find_candidates, single_candidate
from gitkb.lessons.skills.decided import MEMBERS_KEY, REJECTION_PREFIX, member_key
from gitkb.lessons.skills.tallies import pattern_tallies
from gitkb.lessons.skills.text import SkillText, draft_skill, skill_file
from gitkb.lessons.state.catalog import load_pages
from gitkb.lessons.state.former_ids import current_name
from gitkb.lessons.syntax.names import find_named, only_match
from gitkb.lessons.syntax.wording import refuse_secret
from gitkb.store import frontmatter
from gitkb.store.config import DISCARDS_DIR
from gitkb.store.files import size_label
from gitkb.store.mirror import MAX_PAGE_BYTES
from gitkb.store.project import Project
from gitkb.store.transaction import transaction
from gitkb.text.formatters import shielded
from gitkb.text.markdown import inline
from gitkb.text.plain import one_line


@dataclass(frozen=True)
class Approved:
    name: str
    paths: list[str]
    text: str
    commit: str | None = None


@dataclass(frozen=True)
class Rejected:
    name: str
    path: str
    commit: str


def find_candidate(project: Project, wanted: str, *, or_pattern: bool = False) -> Candidate:
    """Finds it by its name, or by the id of one of its lessons, which does not drift as a name may."""
    by_name = {candidate.name: candidate for candidate in find_candidates(project)}
    name = wanted.strip().lower()
    if name in by_name:
        return by_name[name]
    owners = {lesson.id: candidate for candidate in by_name.values() for lesson in candidate.lessons}
    patterns = {tally.id: tally for tally in pattern_tallies(project) if or_pattern or tally.id in owners}
    ids = _ids_named(project, wanted, patterns) if len(name) > 1 else []
    if not ids:
        hint = "'gitkb skills' lists them"
        if or_pattern:
            _refuse_another_type(project, wanted)
            hint += "; any pattern's id will do too"
        raise GitkbError(f"there is no skill candidate '{wanted}'", hint)
    choices = {owners[id_].name if id_ in owners else id_ for id_ in ids}
    chosen = only_match(wanted, choices, "skill candidate")
    if chosen in by_name:
        return by_name[chosen]
    refuse_secret(patterns[chosen].text, "the lesson")
    return single_candidate(project, patterns[chosen])


def _refuse_another_type(project: Project, name: str) -> None:
    try:
        lesson = find_target(project, name).stated
    except GitkbError:
        return  # It names no lesson at all.
    if lesson.type != "pattern":
        hint = f"a skill says what to do, so say that first: gitkb edit {lesson.id} --text '[PATTERN] what to do'"
        raise GitkbError(f"only a pattern becomes a skill, and {lesson.id} is of the type {lesson.type}", hint)


def _ids_named(project: Project, name: str, ids: Collection[str]) -> list[str]:
    """A page stands for its first lesson."""
    first_ids = {page.path: page.id for page in load_pages(project) if page.id in ids}
    matches = find_named(current_name(project, name, ids, first_ids), ids, first_ids)
    return [first_ids[match.key] if match.is_page else match.key for match in matches]


def approve(
    project: Project,
    wanted: str,
    *,
    name: str | None = None,
    description: str | None = None,
    body: str | None = None,
    dry_run: bool = False,
) -> Approved:
    if dry_run:
        return _prepared(project, wanted, name, description, body)
    with transaction(project.repo, "approve a skill") as changes:
        skill = _prepared(project, wanted, name, description, body)
        for path in skill.paths:
            changes.write(path, skill.text)
        commit = changes.commit(project.config.subject("approve", "docs(skills): add {name}", name=skill.name))
        refresh_buffer(project)
    return Approved(skill.name, skill.paths, skill.text, commit)


def reject(project: Project, wanted: str) -> Rejected:
    """The lessons stay as they are; only the suggestion goes."""
    with transaction(project.repo, "reject a candidate") as changes:
        candidate = find_candidate(project, wanted)
        members = sorted(member_key(lesson.id) for lesson in candidate.lessons)
        body = "".join(f"- {inline(lesson.text)}\n" for lesson in candidate.lessons[:50])
        text = frontmatter.render({"candidate": candidate.name, MEMBERS_KEY: " ".join(members)}, shielded(body))
        path = f"{DISCARDS_DIR}/{REJECTION_PREFIX}{_digest(text)}.md"
        changes.write(path, text)
        commit = changes.commit(project.config.subject("reject", "docs(skills): reject {name}", name=candidate.name))
        refresh_buffer(project)
    return Rejected(candidate.name, path, commit)


def skill_paths(project: Project, name: str) -> list[str]:
    """Says where a new skill goes. Refuses a name that is reserved, invalid or taken."""
    prefix = project.config.reserved_prefix_of(name)
    if prefix:
        message = f"blocked: '{prefix}' is a reserved prefix, so no skill may be named '{name}'"
        raise GitkbError(message, hint="choose another name")
    if not is_skill_name(name) or not name.isascii():
        hint = f"use up to {MAX_NAME_LENGTH} lower-case ASCII letters, digits and single hyphens"
        raise GitkbError(f"'{name[:80]}' is not a valid skill name", hint)
    # One agent's folder is often a link to another's.
    folders = dict.fromkeys(project.relative(project.path(folder).resolve()) for folder in project.config.skill_dirs)
    paths = [f"{folder}/{name}/SKILL.md" for folder in folders]
    for path in paths:
        if os.path.lexists((project.root / path).parent) or project.repo.is_tracked(path):
            raise GitkbError(
                f"the skill {os.path.dirname(path)} exists already", hint="choose another name with --name"
            )
    return paths


def checked_description(description: str) -> str:
    description = one_line(description)
    if not 0 < len(description) <= MAX_DESCRIPTION_LENGTH:
        raise GitkbError(f"a skill's description takes 1 to {MAX_DESCRIPTION_LENGTH:,} characters")
    refuse_secret(description, "the description")
    return description


def _prepared(project: Project, wanted: str, name: str | None, description: str | None, body: str | None) -> Approved:
    candidate = find_candidate(project, wanted, or_pattern=True)
    name = candidate.name if name is None else name.strip()
    paths = skill_paths(project, name)
    drafted = draft_skill(project, candidate)
    chosen = SkillText(
        drafted.description if description is None else checked_description(description), body or drafted.body
    )
    refuse_secret(chosen.body, "the skill")
    text = skill_file(name, candidate, chosen)
    if len(text.encode()) > MAX_PAGE_BYTES:
        raise GitkbError(f"the skill is over the limit of {size_label(MAX_PAGE_BYTES)}", hint="shorten it")
    if candidate.conflict:
        project.reporter.warn(f"the lessons of '{name}' contradict each other; say in the skill which one holds")
    return Approved(name, paths, text)


def _digest(text: str) -> str:
    """Different bytes get different names, so two branches' rejections never conflict."""
    return sha256(text.encode()).hexdigest()[:12]
