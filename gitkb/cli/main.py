"""The entry point. It tunes the process before anything else is imported."""

import gc
import os
import sys
from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command. Without `argv` the process is gitkb's own, and is tuned for one short run."""
    if argv is None:
        return _run_in_own_process(sys.argv[1:])
    from gitkb.cli.dispatch import run

    return run(argv)


def _run_in_own_process(argv: list[str]) -> int:
    if sys.getfilesystemencoding() == "ascii" and not sys.flags.utf8_mode:
        # In the C locale, Python could not name a file or take an argument that is not ASCII.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", "-P", "-m", "gitkb", *argv])
    gc.set_threshold(50_000)  # The default spends a tenth of a short run looking for cycles among imports.
    from gitkb.cli.dispatch import run
    from gitkb.cli.shortcuts import shortcut_for

    try:
        status = run(argv)
    finally:
        gc.freeze()  # Or Python would search every module for cycles once more, only to exit.
    if shortcut_for(argv):
        sys.stderr.flush()
        os._exit(status)  # These commands leave nothing to tidy up, and somebody waits for them.
    return status
