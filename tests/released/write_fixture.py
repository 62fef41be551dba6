"""Uses a released gitkb as a team would, and keeps all that it stored in a new folder.

    python tests/released/write_fixture.py VENV/bin/python tests/released/format-N

VENV holds the release. A folder is written once and never edited, because users' files are not either.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

QUESTIONS = [
    "buffer",
    "status",
    "list",
    "skills",
    "flush --dry-run",
    "search timeout",
    "context src/meter.py",
    "wiki query 'How long does the gateway keep readings?'",
    "explore status",
    "explore ticket list",
]
# The cache is left out: it is binary, and deleting it changes no answer.
GIT_DIR_FILES = ["hooks/*", "hooks.gitkb/*", "info/exclude", "gitkb-agent.json", "gitkb-journal"]

OWN_HOOK = '#!/bin/sh\necho "$(git log -1 --format=%s)" >>.git/own-hook.log\n'
OWN_SETTINGS = '{\n    "permissions": {"allow": ["Bash(make test)"]}\n}\n'
OWN_INSTRUCTIONS = "# Meter service\n\nRun `make test` before you commit.\n"
GATEWAY_NOTES = """# Gateway storage

The gateway keeps unsent readings for 72 hours, and then it overwrites the oldest ones.

A firmware update restarts the gateway and takes about four minutes.
"""
ADDED_BY_HAND = """- [REFERENCE] The test bench answers on port 5020
- [INCIDENT] A swapped meter kept its old serial number
  and was billed to the previous tenant (source: billing Reviewer, task 2.1)

Ask the vendor about the spring firmware.
"""


class Team:
    """A repository with sealed config and pinned commit dates, in which `gitkb` is the release."""

    def __init__(self, scratch, python):
        self.root = scratch / "meters"
        self.root.mkdir()
        (scratch / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
        path = f"{python.parent}{os.pathsep}{os.environ['PATH']}"
        self._env = {"HOME": str(scratch), "PATH": path, "GIT_CONFIG_NOSYSTEM": "1", "TZ": "UTC"}
        self._clock = count(1_740_000_000, 3600)
        self.run("git init -q --template= -b main")

    def run(self, command, stdin=""):
        date = f"{next(self._clock)} +0000"
        env = self._env | {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
        words = shlex.split(command)
        return subprocess.check_output(words, cwd=self.root, env=env, input=stdin.encode()).decode()

    def ask(self, question):
        return json.loads(self.run(f"gitkb {question} --json"))

    def append(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            file.write(text)

    def commit(self, message):
        self.run("git add -A")
        self.run("git commit -q --allow-empty -F -", stdin=message)

    def learn(self, subject, lesson, spec, name, code):
        self.append(name, f"{code}\n")
        self.commit(f"{subject}\n\nKnowledge: {lesson}\nSpec: {spec}\n")


def adopt(team):
    team.append("AGENTS.md", OWN_INSTRUCTIONS)
    team.append(".claude/settings.json", OWN_SETTINGS)
    team.append(".git/hooks/post-commit", OWN_HOOK)
    (team.root / ".git/hooks/post-commit").chmod(0o755)
    team.commit("Start")
    team.run("git tag before-gitkb")
    team.run("gitkb init")
    team.run("gitkb agent install")
    team.commit("Adopt gitkb")


def flush_lessons(team):
    team.learn(
        "Stop waiting for a silent meter\n\nOne dead meter held up the whole round.",
        "[PATTERN] Set a timeout on every read from a meter",
        "polling",
        "src/meter.py",
        "reading = port.read(timeout=5)",
    )
    team.learn(
        "Bound the probe",
        "[PATTERN] Every read from a meter needs a timeout",
        "setup",
        "src/probe.py",
        "serial = port.read(timeout=2)",
    )
    team.learn(
        "Store UTC", "[PATTERN:data] Store the time of each reading in UTC", "polling", "src/store.py", "ZONE = UTC"
    )
    team.learn(
        "Export UTC",
        "[PATTERN:data] The time of each reading is stored in UTC",
        "export",
        "src/export.py",
        "ZONE = UTC",
    )
    team.learn(
        "Handle the rollover",
        "[INCIDENT] A counter rolled over at 99999 and\nthe invoice showed `usage < 0` (#12)",
        "billing",
        "src/usage.py",
        "usage = (last - first) % 100_000",
    )
    team.learn(
        "Link the register map",
        "[REFERENCE] 検針値のレジスタ一覧は https://example.com/registers にある。",
        "setup",
        "src/registers.py",
        "ENERGY = 0x0100",
    )
    team.run("git tag before-flush")
    team.run("gitkb flush --wave 1")
    team.run("git tag flushed")


def curate(team):
    team.run(
        "gitkb add incident 'Two pollers shared one serial port' --path src/meter.py --severity high"
        " --happened 'Their replies were interleaved.' --cause 'Nothing locked the port.'"
    )
    approved, rejected = team.ask("skills")["candidates"]
    team.run(f"gitkb skills approve {approved['name']}")
    team.run(f"gitkb skills reject {rejected['name']}")
    team.learn("Poll faster", "[PATTERN] Poll all meters once a second", "polling", "src/poll.py", "PERIOD = 1")
    [wrong] = team.ask("buffer")["lessons"]
    team.run(f"gitkb discard {wrong['id']} --reason 'It drains their batteries'")


def start_wiki(team):
    team.run("gitkb wiki init")
    team.append("docs/gateway.md", GATEWAY_NOTES)
    team.commit("Start the wiki")
    team.run("gitkb wiki ingest docs/gateway.md")


def explore(team):
    team.run("git switch -qc tariffs")
    team.append("src/tariff.py", "def mean(prices):\n    return sum(prices) / len(prices)\n")
    team.commit("Add tariffs")
    team.run("git switch -q main")
    team.run("gitkb explore start tariffs --branch tariffs --base main")
    team.run("gitkb explore next --sequential")
    team.run(
        "gitkb explore ticket new 'A day with no prices divides by zero' --severity P1 --cat 1"
        " --location src/tariff.py:2 --detail 'A holiday has no prices.' --fix 'Return zero for an empty list.'"
    )
    team.run("gitkb explore poc 1 -- echo passed")
    team.run("gitkb explore ticket new 'The unit of a price is not documented' --severity P3 --cat 2 --family C-1")
    team.run("gitkb explore ticket move 4 resolved")
    team.run("gitkb explore feedback 'Name the tariff in every ticket'")


def leave_lessons_pending(team):
    team.learn("Batch rows", "[PATTERN] Upload rows in batches of 500", "export", "src/export.py", "BATCH = 500")
    team.learn("Batch bills", "[PATTERN] Rows are uploaded in batches of 500", "billing", "src/bill.py", "ROWS = 500")
    team.append(".gitkb/buffer.md", ADDED_BY_HAND)


def save(team, python, folder):
    """Writes the folder, with placeholders where a file names a path of this machine."""

    def keep(name, text):
        text = re.sub(r"(?m)^python=/.*", "python=@PYTHON@", text)
        text = text.replace(str(team.root), "@ROOT@")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())

    def keep_json(name, value):
        keep(name, json.dumps(value, indent=1, ensure_ascii=False) + "\n")

    keep_json("answers.json", {question: team.ask(question) for question in QUESTIONS})
    describe = shlex.join([str(python), "-P", str(Path(__file__).resolve().with_name("interface.py"))])
    keep_json("interface.json", json.loads(team.run(describe)))
    keep("history.fast-import", team.run("git fast-export --glob=refs/*"))
    for name in team.run("git ls-files --others").splitlines():
        is_sandbox = "/tmp/" in name  # It is a checkout, which gitkb makes again when it is missing.
        if not is_sandbox and not name.endswith(".lock"):
            keep(f"untracked/{name}", (team.root / name).read_bytes().decode())
    git_dir = team.root / ".git"
    for pattern in GIT_DIR_FILES:
        for path in git_dir.glob(pattern):
            keep(f"git-dir/{path.relative_to(git_dir)}", path.read_bytes().decode())


def main(python, folder):
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        team = Team(Path(scratch).resolve(), python)
        for step in (adopt, flush_lessons, curate, start_wiki, explore, leave_lessons_pending):
            step(team)
        save(team, python, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), Path(sys.argv[2]))
