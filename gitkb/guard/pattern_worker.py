"""Runs regular expressions and structural patterns in a process of its own, which ends when one takes too long.

It reads a JSON list of jobs and the texts that they name, and prints a line for each job that it finishes.
"""

import faulthandler
import json
import os
import re
import sys
from collections.abc import Iterator
from typing import Any

# Standing alone, a call in these languages reads as a conversion or a declaration, and would match nothing.
_CALL_CONTEXTS = {"go": "func _() { _ = %s }", "c": "void f() { x = %s; }", "cpp": "void f() { x = %s; }"}


def main() -> None:
    request = json.load(sys.stdin.buffer)
    for job in request["jobs"]:
        if job["kind"] == "ast":
            import ast_grep_py  # noqa: F401  Loading it is not the pattern's time.
        # This watchdog needs neither a signal nor the interpreter's lock, so it stops native code too.
        faulthandler.dump_traceback_later(job["seconds"], exit=True, file=os.open(os.devnull, os.O_WRONLY))
        try:
            answer: dict[str, Any] = {"spans": [list(_spans(job, *request["texts"][each])) for each in job["texts"]]}
        except BaseException as error:  # A panic in ast-grep is no Exception.
            causes = str(error).partition("Stack backtrace:")[0]
            answer = {"error": re.sub(r"^\d+: ", "", causes.strip().rpartition("\n")[2].strip())}
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(answer), flush=True)


def _spans(job: dict[str, Any], language: str, text: str) -> Iterator[tuple[int, int]]:
    """Yields the first and last line of each match, counted from 0."""
    if job["kind"] == "regex":
        pattern = re.compile(job["pattern"])
        yield from ((number, number) for number, line in enumerate(text.split("\n")) if pattern.search(line))
        return
    from ast_grep_py import SgRoot

    for node in SgRoot(text, language).root().find_all(pattern=_in_context(job["pattern"], language)):
        yield node.range().start.line, node.range().end.line


def _in_context(pattern: str, language: str) -> Any:
    from ast_grep_py import SgRoot

    context = _CALL_CONTEXTS.get(language)
    if context:
        as_code = pattern.replace("$", "_")
        call = SgRoot(context % as_code, language).root().find(kind="call_expression")
        if call and call.text() == as_code:
            return {"context": context % pattern, "selector": "call_expression"}
    return pattern


if __name__ == "__main__":
    main()
