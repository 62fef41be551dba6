"""The entry for the system's scheduler. gitkb prints it and installs nothing.

One entry runs the jobs in turn: separate ones all start when a laptop wakes, and all but one find the vault locked.
"""

import os
import plistlib
import shlex
import sys

from gitkb.wiki.storage.vault import Vault
from gitkb.wiki.writing.topics import short_hash

JOBS = ("refresh-tier-a", "refresh-watchlist", "discover-watchlist --no-prompt", "discover-tier-a --no-prompt")
_HOUR = 3
_LONGEST_CRON_COMMAND = 998


def schedule(vault: Vault, scheduler: str) -> dict[str, str]:
    """Gives each text, by the place where it belongs."""
    script = _script(vault)
    name = f"gitkb-{short_hash(str(vault.project.root))}-wiki"
    if scheduler == "systemd":
        return _systemd(name, script)
    if scheduler == "launchd":
        return _launchd(name, script)
    if len(script) > _LONGEST_CRON_COMMAND:
        vault.reporter.warn(f"some crons take only {_LONGEST_CRON_COMMAND} characters: shorten the PATH in this line")
    return {"crontab -e": f"0 {_HOUR} * * * {script}\n".replace("%", r"\%")}


def _script(vault: Vault) -> str:
    """Every job runs even if one fails. The PATH is the user's, since git's hooks need the tools on it."""
    folders = dict.fromkeys(folder for folder in os.get_exec_path() if os.path.isabs(folder) and os.path.isdir(folder))
    gitkb = shlex.join([sys.executable, "-P", "-m", "gitkb", "-C", str(vault.project.root), "wiki"])
    log = vault.project.repo.git_dir / "gitkb-wiki.log"
    steps = [
        f"exec >>{shlex.quote(str(log))} 2>&1",
        f"export PATH={shlex.quote(os.pathsep.join(folders))}",
        "failed=0",
        f'for job in {shlex.join(JOBS)}; do echo "$(date): wiki $job"; {gitkb} $job || failed=1; done',
        "exit $failed",
    ]
    return "; ".join(steps)


def _systemd(name: str, script: str) -> dict[str, str]:
    escaped = script.translate(str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "$": "$$"}))
    unit = "[Unit]\nDescription=gitkb's nightly wiki jobs\n\n"
    timer = f"[Timer]\nOnCalendar=*-*-* {_HOUR:02}:00:00\nPersistent=true\n"
    path = f"~/.config/systemd/user/{name}"
    return {
        f"{path}.service": f'{unit}[Service]\nType=oneshot\nExecStart=/bin/sh -c "{escaped}"\n',
        f"{path}.timer": f"{unit}{timer}\n[Install]\nWantedBy=timers.target\n",
    }


def _launchd(name: str, script: str) -> dict[str, str]:
    agent = {
        "Label": name,
        "ProgramArguments": ["/bin/sh", "-c", script],
        "StartCalendarInterval": {"Hour": _HOUR, "Minute": 0},
    }
    return {f"~/Library/LaunchAgents/{name}.plist": plistlib.dumps(agent).decode()}
