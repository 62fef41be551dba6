"""List the patterns that recur, and approve them as skills or reject them. On a terminal it asks about each."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from gitkb.api import CommandBase
from gitkb.cli import prompts
from gitkb.cli.cards import Card, card_lines, show_card
from gitkb.cli.editor import edit_text
from gitkb.cli.output import Line, Output
from gitkb.errors import GitkbError
from gitkb.lessons.actions.skill_decisions import Approved, Rejected, checked_description, skill_paths
from gitkb.lessons.records import Candidate
from gitkb.lessons.skills.text import SkillText, draft_skill
from gitkb.store.project import Project

_WORDINGS_SHOWN = 8


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    approving = actions.add_parser("approve", help="write and commit a candidate's SKILL.md")
    rejecting = actions.add_parser("reject", help="never offer a candidate again")
    approving.add_argument("candidate", metavar="NAME", help="a candidate's name, or the id or page of any pattern")
    rejecting.add_argument("candidate", metavar="NAME", help="the candidate's name, or the id of one of its lessons")
    approving.add_argument("--name", metavar="NEW", help="name the skill differently")
    approving.add_argument("--description", metavar="TEXT", help="what it is and when an agent should load it")
    approving.add_argument("--dry-run", action="store_true", help="print the SKILL.md and write nothing")


def run(args: Namespace, out: Output) -> int:
    base = CommandBase(out)
    if args.action == "approve":
        skill = base.approve_skill(args.candidate, name=args.name, description=args.description, dry_run=args.dry_run)
        out.show(skill, render_approved)
    elif args.action == "reject":
        out.show(base.reject_skill(args.candidate), render_rejected)
    else:
        candidates = base.candidates()
        if candidates and out.interactive:
            _ask_about_each(base, candidates, out)
        else:
            out.show({"candidates": candidates}, lambda _: _listing(candidates))
    return 0


def _ask_about_each(base: CommandBase, candidates: Sequence[Candidate], out: Output) -> None:
    for position, candidate in enumerate(candidates, 1):
        show_card(_card(candidate), position, len(candidates))
        if _ask_about(base, candidate, out) == "Quit":
            return


def _ask_about(base: CommandBase, candidate: Candidate, out: Output) -> str:
    """Asks until a choice can be carried out, and gives it. What was typed for a failed Modify is offered again."""
    project = base.project
    lesson_id = candidate.lessons[0].id  # Settling one candidate can change another's name, but not its lessons.
    name = candidate.name
    text = None
    while True:
        choice = prompts.select("Make it a skill?", ("Approve", "Modify", "Reject", "Skip", "Quit"))
        try:
            if choice == "Approve":
                out.show(base.approve_skill(lesson_id, name=candidate.name), render_approved)
            elif choice == "Modify":
                name = prompts.checked_text("Name:", lambda answer: skill_paths(project, answer), name)
                text = _modified(project, text or draft_skill(project, candidate))
                skill = base.approve_skill(lesson_id, name=name, description=text.description, body=text.body)
                out.show(skill, render_approved)
            elif choice == "Reject":
                out.show(base.reject_skill(lesson_id), render_rejected)
            return choice
        except GitkbError as error:
            out.fail(error)


def _modified(project: Project, text: SkillText) -> SkillText:
    description = prompts.checked_text("Description:", checked_description, text.description)
    if prompts.confirm("Edit the instructions in your editor?"):
        return SkillText(description, edit_text(project.repo, text.body, "SKILL.md").strip())
    return SkillText(description, text.body)


def _card(candidate: Candidate) -> Card:
    texts = [f"- {lesson.text}" for lesson in candidate.lessons[:_WORDINGS_SHOWN]]
    if len(candidate.lessons) > _WORDINGS_SHOWN:
        texts.append(f"and {len(candidate.lessons) - _WORDINGS_SHOWN:,} more wordings")
    facts = [("Detected in", f"{', '.join(candidate.specs)} ({candidate.occurrences} occurrences)")]
    if candidate.conflict:
        facts.append(("Conflict", "these lessons contradict each other"))
    return Card(f"{candidate.name} [{candidate.category}]", texts, facts)


def _listing(candidates: Sequence[Candidate]) -> Iterator[Line]:
    for candidate in candidates:
        yield from card_lines(_card(candidate))
    if candidates:
        yield "Decide with: gitkb skills approve NAME [--name NEW], or gitkb skills reject NAME"
    else:
        yield "No Skill candidates detected yet."


def render_approved(result: Approved) -> Iterator[Line]:
    if not result.commit:
        yield from result.text.splitlines()
        return
    yield f"Skill created, available via `/{result.name}`"
    yield from (f"  {path}" for path in result.paths)


def render_rejected(result: Rejected) -> Iterator[Line]:
    yield f"Rejected {result.name}. To be offered it again, delete {result.path}"
