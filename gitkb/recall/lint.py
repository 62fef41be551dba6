"""The lint rules that report doubts, of lessons and of the skills made from them. docs/recall.md describes them."""

from collections.abc import Iterator, Mapping

from gitkb.lessons.lint.scope import Scope
from gitkb.recall.model import Found
from gitkb.store.lint import Problem, Rule
from gitkb.store.project import Project
from gitkb.text.plain import command_line, shorten

_MAX_MESSAGE_LENGTH = 400


def doubted(scope: Scope) -> Iterator[Problem]:
    if scope.staged:  # A doubt comes of history, and is no fault of the commit being made.
        return
    from gitkb.recall.browse import all_entries

    for found in all_entries(scope.project):
        entry = found.entry
        if entry.branch:
            continue
        is_in_scope = entry.path in scope.contents if entry.path else scope.is_whole
        if not is_in_scope:
            continue
        path = entry.path or scope.config.buffer
        prefix = "" if entry.path else f"pending lesson '{shorten(entry.title, 60)}': "
        for reason in found.doubts.values():
            hint = f"if it no longer holds, run {command_line('gitkb', 'discard', entry.id)}"
            yield Problem(path, prefix + reason, hint=hint)


def stale_skills(scope: Scope) -> Iterator[Problem]:
    if scope.staged:
        return
    from gitkb.lessons.skills.decided import MEMBERS_KEY, member_key, members_in
    from gitkb.recall.browse import all_entries

    skills = [file for file in scope.skill_files if MEMBERS_KEY in file.text]
    standing = {}
    entries = all_entries(scope.project) if skills else []
    for found in entries:
        if not found.entry.branch:
            standing.update({member_key(id_): found for id_ in (found.entry.id, *found.entry.lessons)})
    for file in skills:
        faults = []
        for member in members_in(file.text):
            fault = _what_became_of(scope.project, member, standing, file.text)
            if fault:
                faults.append(f"lesson {member} was {fault}")
        if faults:
            hint = f"mend the skill and its '{MEMBERS_KEY}', or delete it"
            yield Problem(file.path, shorten("; ".join(faults), _MAX_MESSAGE_LENGTH), hint=hint)


def _what_became_of(project: Project, id_: str, standing: Mapping[str, Found], skill: str) -> str | None:
    """Says why a skill cannot rest on this lesson any more."""
    from gitkb.lessons.state.catalog import discards
    from gitkb.lessons.state.former_ids import former_ids
    from gitkb.text.markdown import inline

    current = former_ids(project).get(id_, id_)
    if current in discards(project):
        return "discarded"
    found = standing.get(current)
    if not found:
        return None
    verdict = found.doubts.get("reverted") or found.doubts.get("superseded")
    if not verdict and id_ in discards(project) and inline(found.entry.title.removesuffix("…")) not in skill:
        return f"reworded as {current}"
    return verdict


RULES: list[Rule[Scope]] = [Rule("doubt", "warning", doubted), Rule("stale-skill", "warning", stale_skills)]
