"""Write and commit one page. On a terminal it asks for whatever the arguments leave out."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import NamedTuple

from gitkb.api import CommandBase
from gitkb.cli import prompts
from gitkb.cli.output import Line, Output
from gitkb.errors import GitkbError
from gitkb.lessons.actions.add import DETAILS, Added, checked_commit, checked_name, sorted_answers
from gitkb.lessons.categories import guess_category
from gitkb.lessons.syntax.wording import checked_text, checked_type, refuse_secret, refuse_unknown_category
from gitkb.store.config import TYPES
from gitkb.store.project import Project
from gitkb.store.transaction import refuse_unfinished_operation


class Question(NamedTuple):
    type: str
    flag: str
    key: str
    prompt: str


_LESSON_QUESTIONS = {
    "pattern": "What pattern? (one sentence)",
    "incident": "What went wrong? (one sentence)",
    "reference": "What to document? (one sentence)",
}
_QUESTIONS = (
    Question("pattern", "--when", "when_to_apply", "When to apply?"),
    Question("pattern", "--phases", "phases", "Applicable phases?"),
    Question("incident", "--happened", "happened", "What happened?"),
    Question("incident", "--cause", "overlooked", "Root cause?"),
    Question("incident", "--discovered", "discovered_phase", "Discovered in which phase?"),
    Question("incident", "--detect-at", "should_detect_at", "Detection phase, where it should have been caught?"),
    Question("incident", "--severity", "severity", "Severity?"),
    Question("reference", "--source", "source", "Source URL?"),
)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("type", nargs="?", metavar="TYPE", help=", ".join(TYPES))
    parser.add_argument("text", nargs="*", metavar="TEXT", help="the lesson, in a sentence")
    parser.add_argument(
        "--from",
        dest="from_commit",
        metavar="COMMIT",
        help="the commit that taught it: gives its explanation, files and fix",
    )
    parser.add_argument("--category", metavar="C", help="default: guessed from the text")
    parser.add_argument("--name", metavar="N", help="the end of the file's name (default: from the text)")
    parser.add_argument("--path", action="append", default=[], help="a file that it is about; repeatable")
    parser.add_argument(
        "--section", action="append", default=[], metavar="NAME=TEXT", help="any section of the template; repeatable"
    )
    for kind, flag, key, prompt in _QUESTIONS:
        values = ", ".join(DETAILS[kind].get(key, ()))
        parser.add_argument(flag, dest=key, metavar=_metavar(key, values), help=f"{kind}: {prompt} {values}")


def _metavar(key: str, values: str) -> str:
    if key == "phases":
        return "CSV"
    return "VALUE" if values else "TEXT"


def run(args: Namespace, out: Output) -> int:
    base = CommandBase(out)
    kind = args.type
    text = " ".join(args.text)
    category = args.category
    answers = _given_answers(args)
    if out.interactive:
        _refuse_before_asking(base.project, args)
        kind = _ask_type(kind, out)
        sorted_answers(kind, answers)
        text = checked_text(text) if text else prompts.checked_text(_LESSON_QUESTIONS[kind], checked_text)
        category = category or prompts.select("Category?", base.project.config.categories, guess_category(text))
        for question in _QUESTIONS:
            if question.type == kind and question.key not in answers:
                answers[question.key] = _ask(question)
    elif not kind or not text:
        if kind:
            checked_type(kind)
        raise GitkbError("a page needs a type and a text", hint=f"run: gitkb add {'|'.join(TYPES)} 'what you learned'")
    added = base.add(
        kind, text, category=category, name=args.name, paths=args.path, answers=answers, from_commit=args.from_commit
    )
    out.show(added, render)
    return 0


def _refuse_before_asking(project: Project, args: Namespace) -> None:
    """Refuses what `add` would refuse anyway, before anybody types an answer."""
    if args.name is not None:
        checked_name(args.name)
    if args.from_commit is not None:
        checked_commit(project, args.from_commit)
    for path in args.path:
        project.relative(path)
    refuse_unfinished_operation(project.repo, "add a page")
    if args.category:
        refuse_unknown_category(args.category.strip().lower(), project.config)


def _given_answers(args: Namespace) -> dict[str, str]:
    answers = {}
    for question in _QUESTIONS:
        answer = getattr(args, question.key)
        if answer is not None:
            answers[question.key] = answer
    for section in args.section:
        name, equals, text = section.partition("=")
        if not equals:
            raise GitkbError(f"--section takes NAME=TEXT, not '{section[:60]}'")
        key = name.strip().lower().replace("-", "_")
        answers[key] = "\n".join(filter(None, [answers.get(key), text]))
    return answers


def _ask_type(given: str | None, out: Output) -> str:
    if given is not None:
        try:
            return checked_type(given)
        except GitkbError as error:
            out.note(error.message)
    return prompts.select("Type?", TYPES)


def _ask(question: Question) -> str:
    choices = DETAILS[question.type].get(question.key)
    if question.key == "phases" and choices:
        return ",".join(prompts.checkboxes(question.prompt, choices))
    if choices:
        return prompts.select(question.prompt, ["unknown", *choices]).removeprefix("unknown")
    return prompts.checked_text(f"{question.prompt} (Enter skips)", lambda answer: refuse_secret(answer, "the answer"))


def render(result: Added) -> Iterator[Line]:
    yield f"Created 1 page in commit {result.commit[:7]}:"
    yield from (f"  {path}" for path in result.pages)
