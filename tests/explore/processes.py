"""Waiting on real processes."""

import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil


def eventually(condition, seconds=60):
    until = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < until, "it never happened"
        time.sleep(0.05)


def is_gone(pid_file):
    try:
        return Path(f"/proc/{int(pid_file.read_text())}/stat").read_text().rpartition(") ")[2][0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def has_started(*pid_files):
    return all(file.exists() and file.read_text().endswith("\n") for file in pid_files)


def is_watched(gitkb, pid_file):
    """Tells whether the command's watchdog is there, which starts a moment after the command."""
    with suppress(psutil.NoSuchProcess):
        return any(pid_file.read_text().strip() in child.cmdline() for child in psutil.Process(gitkb.pid).children())
    return False


def in_background(repo, *words):
    """With Ctrl-C working, even if the tests were started in a way that ignores it."""
    return subprocess.Popen(
        ["gitkb", "explore", *map(str, words)],
        cwd=repo.path,
        env=repo.env,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
