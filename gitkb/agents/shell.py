"""Splits an agent's shell command into the programs that it runs. Nothing is expanded or run."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from itertools import dropwhile

MAX_COMMAND_CHARACTERS = 20_000

_SEPARATORS = "();|&\n"
_SHELLS = ("sh", "bash", "zsh")
_WRAPPERS = ("env", "sudo", "time", "then", "do", "else", "if", "!", "{")
_LOOKING = frozenset(
    "[ awk bat cat cd command cut diff echo egrep export fd file find git gitkb grep head jq less ls more nl printf "
    "pwd rg sed set sleep sort source stat tac tail tee test tr tree true type uniq wc which".split()
)
_HERE_DOCUMENT = re.compile(r"""<<-?\s*['"]?(\w+)['"]?([^\n]*)\n.*?(?:^\s*\1$|\Z)""", re.MULTILINE | re.DOTALL)
_OUTPUT = re.compile(r"[<>&]*>[&|]?")


def simple_commands(command: str) -> list[list[str]]:
    """Gives the words of each program in a list or a pipeline, without its variables and where its output goes."""
    commands = []
    for words in _split(command):
        while words and (words[0] in _WRAPPERS or re.match(r"\w+=", words[0])):
            del words[0]
        if words[:1] == ["timeout"]:  # An agent raises the limit from one try to the next.
            words = list(dropwhile(lambda word: re.match(r"-|\d|[A-Z]+$", word), words[1:]))
        if len(words) > 2 and os.path.basename(words[0]) in _SHELLS and words[1] in ("-c", "-lc"):
            commands += simple_commands(words[2])
        elif words:
            commands.append([os.path.basename(words[0]), *words[1:]])
    return commands


def git_action(words: list[str]) -> list[str]:
    """Gives a git command from its subcommand on, and nothing for another program."""
    if words[0] != "git":
        return []
    rest = words[1:]
    while rest and rest[0].startswith("-"):
        rest = rest[2:] if rest[0] in ("-C", "-c") else rest[1:]
    return rest


def working_commands(command: str) -> list[list[str]]:
    """Gives the programs that build, test or run something. One that only looks around fails for no deep reason."""
    working = []
    for words in simple_commands(command):
        is_a_look = words[0] in _LOOKING or words[-1] in ("--help", "--version")
        if not is_a_look and not words[0].startswith("#"):
            working.append(words)
    return working


def _split(command: str) -> list[list[str]]:
    commands: list[list[str]] = [[]]
    tokens = _tokens(command)
    for token in tokens:
        if _OUTPUT.fullmatch(token):
            next(tokens, None)
            if commands[-1][-1:] in (["1"], ["2"]):
                commands[-1].pop()
        elif token and not token.strip(_SEPARATORS):
            commands.append([])
        elif token != "<":
            commands[-1].append(token)
    return commands


def _tokens(command: str) -> Iterator[str]:
    text = _HERE_DOCUMENT.sub(r"\2", command[:MAX_COMMAND_CHARACTERS]).replace("\\\n", " ")
    lexer = shlex.shlex(text, posix=True, punctuation_chars=_SEPARATORS + "<>")
    lexer.whitespace = " \t\r"
    lexer.whitespace_split = True
    lexer.commenters = ""
    with suppress(ValueError):  # A quote is left open. What came before it still counts.
        yield from lexer
