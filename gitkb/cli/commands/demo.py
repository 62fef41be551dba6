"""Run the real loop in a temporary repository: two worktrees tag commits, merge and flush."""

import os
import shlex
import subprocess
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from gitkb.cli.output import Output, styled
from gitkb.errors import GitkbError

_CHARGE = """\
def charge(client, order):
    headers = {"Idempotency-Key": order.id}
    return client.post("/charge", order.total, headers=headers, retries=3)
"""
_CHARGE_MESSAGE = (
    "fix(orders): stop double charges on retry",
    "The gateway times out after it has taken the money, so a retry looked like a new order.",
    "Knowledge: [INCIDENT] Retrying POST /charge without an idempotency key billed twice\n"
    "Knowledge: [PATTERN:api] Send an Idempotency-Key with every retried POST",
)
_REFUND = 'def refund(client, order):\n    return client.post("/refund", headers={"Idempotency-Key": order.id})\n'
_REFUND_MESSAGE = (
    "feat(refunds): retry failed refunds",
    "Knowledge: [PATTERN:api] Every POST that is retried needs an Idempotency-Key header",
)


class Stage:
    """A scratch folder, sealed off from the user's own git settings, where commands are shown as they run."""

    def __init__(self, folder: Path, out: Output) -> None:
        self.folder = folder
        self.steps: list[dict[str, str]] = []
        self._out = out
        (folder / "gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
        self._env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
        self._env |= {"GIT_CONFIG_GLOBAL": str(folder / "gitconfig"), "GIT_CONFIG_NOSYSTEM": "1"}

    def announce(self, text: str) -> None:
        self._out.say(*([""] if self.steps else []), styled(f"# {text}", "cyan"))

    def run(self, place: str, *words: str) -> None:
        program = [sys.executable, "-P", "-m", "gitkb"] if words[0] == "gitkb" else [words[0]]
        done = subprocess.run(
            [*program, *words[1:]], cwd=self.folder / place, env=self._env, capture_output=True, check=False
        )
        command, output = shlex.join(words), (done.stdout + done.stderr).decode(errors="replace").rstrip()
        if done.returncode:
            raise GitkbError(f"the demo's step '{command}' failed: {output}")
        output = output.replace(f"{self.folder}/", "")
        self.steps.append({"command": command, "output": output})
        self._out.say([styled(f"{place}$ ", "dim"), styled(command, "bold")], *([output] if output else []))

    def commit(self, place: str, path: str, code: str, paragraphs: tuple[str, ...]) -> None:
        (self.folder / place / path).write_text(code)
        self.run(place, "git", "add", path)
        self.run(place, "git", "commit", "-q", *(word for text in paragraphs for word in ("-m", text)))


def configure(parser: ArgumentParser) -> None:
    """It takes no arguments."""


def run(args: Namespace, out: Output) -> int:
    with tempfile.TemporaryDirectory(prefix="gitkb-demo-") as folder:
        stage = Stage(Path(folder).resolve(), out)
        play(stage)
    out.show({"steps": stage.steps}, lambda _: ["", "The repository is deleted. In your own, start with 'gitkb init'."])
    return 0


def play(stage: Stage) -> None:
    (stage.folder / "shop").mkdir()
    stage.announce("A new repository adopts gitkb.")
    stage.run("shop", "git", "init", "-q", "-b", "main")
    stage.run("shop", "gitkb", "init")
    stage.run("shop", "git", "add", ".gitkb")
    stage.run("shop", "git", "commit", "-q", "-m", "Adopt gitkb")

    stage.announce("Two worktrees work side by side, and tag what they learn.")
    for branch in ("orders", "refunds"):
        stage.run("shop", "git", "worktree", "add", "-q", f"../{branch}")
    stage.commit("orders", "charge.py", _CHARGE, _CHARGE_MESSAGE)
    stage.commit("refunds", "refund.py", _REFUND, _REFUND_MESSAGE)

    stage.announce("The wave is merged, and a hook has the lessons waiting in the buffer.")
    for branch in ("orders", "refunds"):
        stage.run("shop", "git", "merge", "-q", "--no-edit", branch)
    stage.run("shop", "cat", ".gitkb/buffer.md")

    stage.announce("A flush turns them into pages.")
    stage.run("shop", "gitkb", "flush", "--wave", "1")
    page = min((stage.folder / "shop/knowledge").glob("incident-*.md"))
    stage.run("shop", "cat", f"knowledge/{page.name}")

    stage.announce("Later, somebody renames the file and is about to change it. Its lessons come back.")
    stage.run("shop", "git", "mv", "charge.py", "billing.py")
    stage.run("shop", "git", "commit", "-q", "-m", "Rename charge.py")
    stage.run("shop", "gitkb", "context", "billing.py")

    stage.announce("So they do for a question in other words, typo and all.")
    stage.run("shop", "gitkb", "search", "why was a customer biled twice?")
