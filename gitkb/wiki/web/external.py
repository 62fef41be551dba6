"""The user's own commands, for sites that need a browser or a login."""

import json
import shlex
import subprocess
import tempfile

from gitkb.wiki.web.charsets import decode
from gitkb.wiki.web.errors import SourceError
from gitkb.wiki.web.feeds import Entry
from gitkb.wiki.web.fetch import too_large
from gitkb.wiki.web.urls import is_web_url

COMMAND_SECONDS = 300


def run(command: str, argument: str, size: int, seconds: float = COMMAND_SECONDS, flag: str = "") -> str:
    """Gives what the command prints. The argument replaces `{}`, or else follows its flag; no shell sees it."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise SourceError(f"cannot read the command {command!r}: {error}") from error
    argv = [word.replace("{}", argument) for word in words]
    if argument and "{}" not in command:
        argv += [flag, argument] if flag else [argument]
    # Files, not pipes: a browser that outlives the command would hold a pipe open.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        try:
            done = subprocess.run(argv, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, timeout=seconds)
        except subprocess.TimeoutExpired as error:
            raise SourceError(f"'{argv[0]}' timed out after {seconds:g} s") from error
        except OSError as error:
            raise SourceError(f"cannot run '{argv[0]}': {error.strerror}") from error
        if done.returncode:
            errors.seek(max(errors.tell() - 300, 0))
            last_words = " ".join(errors.read().decode(errors="replace").split())
            raise SourceError(f"'{argv[0]}' failed with exit code {done.returncode}: {last_words}".rstrip(": "))
        if output.tell() > size:
            raise too_large(f"the output of '{argv[0]}'", size)
        output.seek(0)
        return decode(output.read(), "charset=utf-8", f"the output of '{argv[0]}'")


def parse_entries(output: str, source: str) -> list[Entry]:
    """A discoverer prints a JSON array of objects with `url`, `title` and optionally `japanese_title` and `summary`."""
    try:
        items = json.loads(output)
    except (ValueError, RecursionError) as error:
        raise SourceError(f"the output of {source} is not JSON: {error}") from error
    if not isinstance(items, list):
        raise SourceError(f"the output of {source} is not a JSON array")
    return [
        Entry(item["url"], _words(item, "title", "japanese_title"), _words(item, "summary"))
        for item in items
        if isinstance(item, dict) and is_web_url(item.get("url"))
    ]


def _words(item: dict[str, object], *keys: str) -> str:
    return " ".join(word for key in keys for word in str(item.get(key) or "").split())
