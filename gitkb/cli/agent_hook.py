"""Reads an agent's hook event from stdin, and prints the answer."""

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack

from gitkb.cli.output import Output
from gitkb.store.lookahead import looking_ahead

AGENTS = ("claude", "codex", "gemini", "cursor", "copilot", "opencode")


def answer_hook(agent: str, out: Output) -> None:
    with ExitStack() as stack:
        _answer(agent, out, before_recall=lambda: stack.enter_context(looking_ahead()))


def _answer(agent: str, out: Output, before_recall: Callable[[], object]) -> None:
    import json
    import threading

    try:
        from gitkb.agents.hook import MAX_EVENT_BYTES, answer

        if os.isatty(0):
            out.note("This reads an agent's hook event on stdin. 'gitkb agent install' sets that up.")
            return
        if agent not in AGENTS:
            raise ValueError(f"--for takes one of {', '.join(AGENTS)}")
        reply = answer(sys.stdin.buffer.read(MAX_EVENT_BYTES + 1), agent, before_recall=before_recall)
        if reply:
            print(json.dumps(reply))
    except Exception as error:  # Whatever goes wrong here, the agent's work goes on.
        if os.environ.get("GITKB_DEBUG"):
            raise
        out.warn(f"the agent hook stopped: {error}")
    if threading.active_count() > 1:  # Work that ran late is still under way, and must not be torn down around it.
        sys.stdout.flush()
        os._exit(0)
