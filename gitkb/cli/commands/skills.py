"""List the patterns that recur, and approve them as skills or reject them. On a terminal it asks about each."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from gitkb.cli import prompts
from gitkb.cli.cards import Card, card_lines, show_card
from gitkb.cli.editor import edit_text
from gitkb.cli.output import Line, Output
from gitkb.errors import GitkbError
from gitkb.lessons.actions.skill_decisions import Approved, Rejected, approve, checked_description, reject, skill_paths
from gitkb.lessons.records import Candidate
from gitkb.lessons.skills.candidates import find_candidates
from gitkb.lessons.skills.text import SkillText, draft_skill
from gitkb.lessons.state.pending import report_gaps
from gitkb.store.project import Project

_WORDINGS_SHOWN = 8


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    approving = actions.add_parser("approve", help="write and commit a candidate's SKILL.md")
    rejecting = actions.add_parser("reject", help="never offer a candidate again")
    for action in (approving, rejecting):
        action.add_argument("candidate", metavar="NAME", help="the candidate's name, or the id of one of its lessons")
    approving.add_argument("--name", metavar="NEW", help="name the skill differently")
    approving.add_argument("--description", metavar="TEXT", help="what it is and when an agent should load it")
    approving.add_argument("--dry-run", action="store_true", help="print the SKILL.md and write nothing")


def run(args: Namespace, out: Output) -> int:
    project = Project.open(reporter=out)
    if args.action == "approve":
        options = {"name": args.name, "description": args.description, "dry_run": args.dry_run}
        out.show(approve(project, args.candidate, **options), render_approved)
    elif args.action == "reject":
        out.show(reject(project, args.candidate), render_rejected)
    else:
        report_gaps(project)
        candidates = find_candidates(project)
        if candidates and out.interactive:
            _review_each(project, candidates, out)
        else:
            out.show({"candidates": candidates}, lambda _: _listing(candidates))
    return 0


def _review_each(project: Project, candidates: Sequence[Candidate], out: Output) -> None:
    for position, candidate in enumerate(candidates, 1):
        show_card(_card(candidate), position, len(candidates))
        if not _decide(project, candidate, out):
            return


def _decide(project: Project, candidate: Candidate, out: Output) -> bool:
    """Asks until an answer works, and gives False to quit. What was typed for a failed Modify is offered again."""
    # Settling one candidate can change another's name, but not its lessons.
    key, name, text = candidate.lessons[0].id, candidate.name, None
    while True:
        choice = prompts.select("Make it a skill?", ("Approve", "Modify", "Reject", "Skip", "Quit"))
        try:
            if choice == "Approve":
                out.show(approve(project, key, name=candidate.name), render_approved)
            elif choice == "Modify":
                name = prompts.checked_text("Name:", lambda answer: skill_paths(project, answer), name)
                text = _modified(project, text or draft_skill(project, candidate))
                out.show(approve(project, key, name=name, **text._asdict()), render_approved)
            elif choice == "Reject":
                out.show(reject(project, key), render_rejected)
            return choice != "Quit"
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
    facts += [("Conflict", "these lessons contradict each other")] if candidate.conflict else []
    return Card(f"{candidate.name} [{candidate.category}]", texts, facts)


def _listing(candidates: Sequence[Candidate]) -> Iterator[Line]:
    for candidate in candidates:
        yield from card_lines(_card(candidate))
    yield (
        "Decide with: gitkb skills approve NAME [--name NEW], or gitkb skills reject NAME"
        if candidates
        else "No Skill candidates detected yet."
    )


def render_approved(result: Approved) -> Iterator[Line]:
    if not result.commit:
        yield from result.text.splitlines()
        return
    yield f"Skill created, available via `/{result.name}`"
    yield from (f"  {path}" for path in result.paths)


def render_rejected(result: Rejected) -> Iterator[Line]:
    yield f"Rejected {result.name}. To be offered it again, delete {result.path}"
