"""Tries the guards that a commit message declares on that commit's own change."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitkb.errors import GitkbError
from gitkb.git.patches import Patch, Section
from gitkb.guard.changes import Diff, staged_diff, text_at
from gitkb.guard.checking import without_knowledge
from gitkb.guard.matching import Outcome, match_guards
from gitkb.lessons.model import Mention
from gitkb.lessons.state.catalog import load_pages, pages_holding
from gitkb.lessons.syntax.guards import Guard, checked_guard
from gitkb.store.lint import Severity
from gitkb.store.project import Project
from gitkb.text.plain import counted, shorten

_SWAPPED_SIGNS = {"+": "-", "-": "+", " ": " "}


class Proof(NamedTuple):
    """What there is to say of one guard."""

    written: str
    severity: Severity
    message: str
    hint: str = ""


def prove_guards(project: Project, mentions: Sequence[Mention]) -> Iterator[Proof]:
    guards: dict[Guard, Mention] = {}
    for mention in mentions:
        for written in mention.guards:
            try:
                guards[checked_guard(written)] = mention
            except GitkbError as error:
                yield Proof(written, "error", error.message, error.hint or "")
    if not guards:
        return
    diff = without_knowledge(project, staged_diff(project.repo, project.repo.head))
    removed = match_guards(list(guards), _reversed(project, diff))
    added = match_guards([guard for guard in guards if not removed[guard].fault], diff)
    for guard, mention in guards.items():
        yield _proof(project, guard, mention, removed[guard], added.get(guard, removed[guard]))


def _proof(project: Project, guard: Guard, mention: Mention, removed: Outcome, added: Outcome) -> Proof:
    name = f"the guard '{shorten(guard.written, 80)}'"
    if added.fault:
        return Proof(guard.written, "error", f"{name} does not work: {added.fault}", "simplify or mend the pattern")
    pages = load_pages(project, pages_holding(project, [mention.id]).get(mention.id, []))
    if pages and not any(guard.written in page.guards for page in pages):
        hint = f"add it with 'gitkb edit {mention.id} --guard'"
        return Proof(guard.written, "warning", f"{name} has no effect, as its lesson has a page already", hint)
    if added.matches:
        path, line, _ = added.matches[0]
        hint = f"narrow the guard, or put 'gitkb: allow {mention.id}' on that line"
        if "gitkb: allow" not in added.matches[0].text:
            return Proof(guard.written, "warning", f"{name} matches {path}:{line}, which this commit adds", hint)
    if removed.matches:
        lines = counted(len({(match.path, match.line) for match in removed.matches}), "line")
        return Proof(guard.written, "info", f"{name} is proved: it catches {lines} that this commit removes")
    hint = "check its spelling and its glob; 'gitkb guard --all' tries it on every file"
    return Proof(guard.written, "warning", f"{name} is not proved: it catches no line that this commit removes", hint)


def _reversed(project: Project, diff: Diff) -> Diff:
    """Gives the change that would put the removed lines back."""
    patches = []
    for patch in diff.patches:
        sections = []
        growth = 0
        for section in patch.sections:
            lines = [_SWAPPED_SIGNS[line[0]] + line[1:] for line in section.lines]
            sections.append(Section(max(section.start - growth, 1), lines))
            signs = [line[0] for line in section.lines]
            growth += signs.count("+") - signs.count("-")
        patches.append(Patch(patch.new_path, patch.old_path, sections))
    return Diff(diff.base, patches, lambda path: text_at(project.repo, diff.base, path))
