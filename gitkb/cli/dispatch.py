"""Finds and runs a command. This is the one place where errors become messages and exit codes."""

import os
import sys
from collections.abc import Sequence

from gitkb.cli.output import Output, use_utf8
from gitkb.cli.shortcuts import shortcut_for
from gitkb.errors import GitkbError

_INTERRUPTED_STATUS = 130
_CLOSED_PIPE_STATUS = 141


def run(argv: Sequence[str]) -> int:
    use_utf8()
    out = Output()
    try:
        try:
            return _run_reporting_errors(argv, out)
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        _drop_output()
        return _CLOSED_PIPE_STATUS
    except OSError as error:  # Such as a full disk under the file that takes the output.
        if os.environ.get("GITKB_DEBUG"):
            raise
        _drop_output()
        out.fail(GitkbError(f"could not write the output: {error.strerror}"))
        return 1
    except KeyboardInterrupt:
        out.note("interrupted")
        return _INTERRUPTED_STATUS


def _drop_output() -> None:
    """Python flushes once more as it exits, and would complain again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _run_reporting_errors(argv: Sequence[str], out: Output) -> int:
    try:
        shortcut = shortcut_for(argv)
        if not shortcut:
            return _parse_and_run(argv, out)
        shortcut(out)
        return 0
    except BrokenPipeError:
        raise
    except Exception as error:
        if os.environ.get("GITKB_DEBUG"):
            raise
        out.fail(_as_gitkb_error(error))
        return 1


def _parse_and_run(argv: Sequence[str], out: Output) -> int:
    from gitkb.cli.parser import load_command, top_parser, unknown_command
    from gitkb.cli.summaries import SUMMARIES

    top = top_parser()
    given = top.parse_args(argv)
    if not given.words:
        top.print_help(sys.stderr)
        return 2
    name, *arguments = given.words
    if name not in SUMMARIES:
        top.error(unknown_command(name))
    command, parser = load_command(name)
    args = parser.parse_args(arguments)
    out.json = getattr(args, "json", False)
    for folder in filter(None, given.folders):
        os.chdir(folder)
    status: int = command.run(args, out)
    return status


def _as_gitkb_error(error: Exception) -> GitkbError:
    if isinstance(error, GitkbError):
        return error
    if isinstance(error, OSError) and error.strerror:
        return GitkbError(f"{error.filename}: {error.strerror}" if error.filename else error.strerror)
    return GitkbError(f"unexpected {type(error).__name__}: {error}", "this is a bug; GITKB_DEBUG=1 shows where it is")
