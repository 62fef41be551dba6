"""Entries for the system's scheduler. gitkb prints them and installs nothing."""

import plistlib
import shlex
import sys
from collections.abc import Iterator
from typing import NamedTuple

from gitkb.wiki.topics import short_hash
from gitkb.wiki.vault import Vault


class Job(NamedTuple):
    hour: int
    minute: int
    words: tuple[str, ...]


JOBS = (
    Job(3, 0, ("refresh-tier-a",)),
    Job(3, 30, ("refresh-watchlist",)),
    Job(4, 0, ("discover-watchlist", "--no-prompt")),
    Job(4, 30, ("discover-tier-a", "--no-prompt")),
)


def schedule(vault: Vault, scheduler: str) -> dict[str, str]:
    """Each text, by the place where it belongs."""
    root = str(vault.project.root)
    commands = {job: [sys.executable, "-m", "gitkb", "-C", root, "wiki", *job.words] for job in JOBS}
    if scheduler == "cron":
        lines = (f"{job.minute} {job.hour} * * * {shlex.join(argv)}" for job, argv in commands.items())
        return {"crontab -e": "".join(line.replace("%", r"\%") + "\n" for line in lines)}
    write = _systemd if scheduler == "systemd" else _launchd
    return dict(
        file for job, argv in commands.items() for file in write(f"gitkb-{short_hash(root)}-{job.words[0]}", job, argv)
    )


def _systemd(name: str, job: Job, argv: list[str]) -> Iterator[tuple[str, str]]:
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "$": "$$"})
    command = " ".join(f'"{word.translate(escapes)}"' for word in argv)
    unit, path = f"[Unit]\nDescription=gitkb wiki {job.words[0]}\n\n", f"~/.config/systemd/user/{name}"
    yield f"{path}.service", f"{unit}[Service]\nType=oneshot\nExecStart={command}\n"
    timer = f"[Timer]\nOnCalendar=*-*-* {job.hour:02}:{job.minute:02}:00\nPersistent=true\n"
    yield f"{path}.timer", f"{unit}{timer}\n[Install]\nWantedBy=timers.target\n"


def _launchd(name: str, job: Job, argv: list[str]) -> Iterator[tuple[str, str]]:
    agent = {"Label": name, "ProgramArguments": argv, "StartCalendarInterval": {"Hour": job.hour, "Minute": job.minute}}
    yield f"~/Library/LaunchAgents/{name}.plist", plistlib.dumps(agent).decode()
