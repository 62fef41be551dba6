"""Flags and questions that several modes share. Each mode imports its logic only when it runs."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from gitkb.cli import prompts
from gitkb.cli.output import Output
from gitkb.wiki.approvals import Approvals

if TYPE_CHECKING:
    from gitkb.wiki.reading.digest import Digest
    from gitkb.wiki.storage.vault import Vault

AddMode = Callable[[str, str], ArgumentParser]
_TAKE_ALL = "✅ Take all (leave none out)"


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument("--model", help="the model that judges, or 'none' (default: git config gitkb.model)")


def add_yes(parser: ArgumentParser, meaning: str) -> None:
    parser.add_argument("--yes", action="store_true", help=meaning)


def add_version(parser: ArgumentParser, meaning: str) -> None:
    parser.add_argument("--version", dest="source_version", type=_bare_version, metavar="V", default="", help=meaning)


def _bare_version(text: str) -> str:
    return text.strip().lower().removeprefix("v")


def open_vault(out: Output) -> "Vault":
    from gitkb.store.project import Project
    from gitkb.wiki.storage.vault import Vault

    return Vault.open(Project.open(reporter=out))


def read_claims(file: str | None) -> "Digest | None":
    from gitkb.store.files import read_limited
    from gitkb.wiki.reading.digest import MAX_DIGEST_SIZE, parse_digest

    if file is None:
        return None
    data = sys.stdin.buffer.read(MAX_DIGEST_SIZE + 1) if file == "-" else read_limited(Path(file), MAX_DIGEST_SIZE)
    return parse_digest(data, "the claims" if file == "-" else file)


def approvals_for(args: Namespace, out: Output) -> Approvals:
    if getattr(args, "no_prompt", False):
        return Approvals()
    yes = getattr(args, "yes", False)
    return _Terminal(out) if out.interactive and not yes else Approvals(yes=yes)


class _Terminal(Approvals):
    def __init__(self, out: Output) -> None:
        super().__init__()
        self._out = out

    @property
    def can_answer(self) -> bool:
        return True

    def proceed(self, question: str, details: Sequence[str] = ()) -> bool:
        self._out.say(*details)
        return prompts.confirm(question, default=True)

    def approve(self, question: str, details: Sequence[str] = ()) -> bool:
        self._out.say(*details)
        return prompts.confirm(question)

    def choose(self, question: str, options: Sequence[str]) -> list[int]:
        numbered = [f"{number}. {option}" for number, option in enumerate(options, 1)]
        return [numbered.index(option) for option in prompts.checkboxes(question, numbered)] if options else []

    def exclude(self, question: str, options: Sequence[str]) -> list[int] | None:
        ticked = prompts.checkboxes(question, [_TAKE_ALL, *options])
        return [index for index, option in enumerate(options) if option in ticked] if ticked else None

    def text(self, question: str, default: str = "") -> str:
        return prompts.text(question, default)
