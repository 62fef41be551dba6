"""Splits an agent's shell command into the programs that it runs. Nothing is expanded or run."""

import os
import re
import shlex

MAX_COMMAND_CHARACTERS = 20_000

_SEPARATORS = "();|&\n"
_SHELLS = ("sh", "bash", "zsh")
_WRAPPERS = ("command", "env", "sudo", "time", "then", "do", "else", "if", "!", "{")
_HERE_DOCUMENT = re.compile(r"""<<-?\s*['"]?(\w+)['"]?([^\n]*)\n.*?(?:^\s*\1$|\Z)""", re.MULTILINE | re.DOTALL)
_OUTPUT = re.compile(r"[<>&]*>[&|]?")


def simple_commands(command: str) -> list[list[str]]:
    """Gives the words of each program in a list or a pipeline, without its variables and where its output goes."""
    commands = []
    for words in _split(command):
        while words and (words[0] in _WRAPPERS or re.match(r"\w+=", words[0])):
            del words[0]
        if len(words) > 2 and os.path.basename(words[0]) in _SHELLS and words[1] in ("-c", "-lc"):
            commands += simple_commands(words[2])
        elif words:
            commands.append([os.path.basename(words[0]), *words[1:]])
    return commands


def _split(command: str) -> list[list[str]]:
    commands: list[list[str]] = [[]]
    tokens = iter(_tokens(command))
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


def _tokens(command: str) -> list[str]:
    text = _HERE_DOCUMENT.sub(r"\2", command[:MAX_COMMAND_CHARACTERS]).replace("\\\n", " ")
    lexer = shlex.shlex(text, posix=True, punctuation_chars=_SEPARATORS + "<>")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    tokens = []
    try:
        for token in lexer:
            tokens.append(token)
    except ValueError:  # A quote is left open. What came before it still counts.
        pass
    return tokens
