"""Run the real loop in a temporary repository: tag, merge, flush, and catch the mistake when it comes back."""

import os
import shlex
import subprocess
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from gitkb.cli.output import Output, styled
from gitkb.errors import GitkbError

_CARELESS_CHARGE = 'def charge(client, order):\n    return client.post("/charge", order.total, retries=3)\n'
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


class Sandbox:
    """A scratch folder, sealed off from the user's own git settings, where commands are shown as they run."""

    def __init__(self, folder: Path, out: Output) -> None:
        self.folder = folder
        self.steps: list[dict[str, str]] = []
        self._out = out
        (folder / "gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
        self._env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
        self._env |= {"GIT_CONFIG_GLOBAL": str(folder / "gitconfig"), "GIT_CONFIG_NOSYSTEM": "1"}

    def announce(self, text: str) -> None:
        if self.steps:
            self._out.say("")
        self._out.say(styled(f"# {text}", "cyan"))

    def run(self, place: str, *words: str) -> None:
        program = [sys.executable, "-P", "-m", "gitkb"] if words[0] == "gitkb" else [words[0]]
        done = subprocess.run(
            [*program, *words[1:]], cwd=self.folder / place, env=self._env, capture_output=True, check=False
        )
        command = shlex.join(words)
        output = (done.stdout + done.stderr).decode(errors="replace").rstrip()
        if done.returncode:
            raise GitkbError(f"the demo's step '{command}' failed: {output}")
        output = output.replace(f"{self.folder}/", "")
        self.steps.append({"command": command, "output": output})
        self._out.say([styled(f"{place}$ ", "dim"), styled(command, "bold")])
        if output:
            self._out.say(output)

    def commit(self, place: str, path: str, code: str, paragraphs: tuple[str, ...]) -> None:
        (self.folder / place / path).write_text(code)
        self.run(place, "git", "add", path)
        message_flags = []
        for paragraph in paragraphs:
            message_flags += ["-m", paragraph]
        self.run(place, "git", "commit", "-q", *message_flags)


def configure(parser: ArgumentParser) -> None:
    """It takes no arguments."""


def run(args: Namespace, out: Output) -> int:
    with tempfile.TemporaryDirectory(prefix="gitkb-demo-") as folder:
        sandbox = Sandbox(Path(folder).resolve(), out)
        play(sandbox)
    out.show(
        {"steps": sandbox.steps}, lambda _: ["", "The repository is deleted. In your own, start with 'gitkb init'."]
    )
    return 0


def play(sandbox: Sandbox) -> None:
    (sandbox.folder / "shop").mkdir()
    sandbox.announce("A new repository adopts gitkb.")
    sandbox.run("shop", "git", "init", "-q", "-b", "main")
    sandbox.run("shop", "gitkb", "init")
    sandbox.run("shop", "git", "add", ".gitkb")
    sandbox.run("shop", "git", "commit", "-q", "-m", "Adopt gitkb")
    sandbox.commit("shop", "charge.py", _CARELESS_CHARGE, ("feat(orders): charge for an order",))

    sandbox.announce("Two worktrees work side by side, and tag what they learn.")
    for branch in ("orders", "refunds"):
        sandbox.run("shop", "git", "worktree", "add", "-q", f"../{branch}")
    sandbox.commit("orders", "charge.py", _CHARGE, _CHARGE_MESSAGE)
    sandbox.commit("refunds", "refund.py", _REFUND, _REFUND_MESSAGE)

    sandbox.announce("The wave is merged, and a hook has the lessons waiting in the buffer.")
    for branch in ("orders", "refunds"):
        sandbox.run("shop", "git", "merge", "-q", "--no-edit", branch)
    sandbox.run("shop", "cat", ".gitkb/buffer.md")

    sandbox.announce("A flush turns them into pages.")
    sandbox.run("shop", "gitkb", "flush", "--wave", "1")
    page = min((sandbox.folder / "shop/knowledge").glob("incident-*.md"))
    sandbox.run("shop", "cat", f"knowledge/{page.name}")

    sandbox.announce("Later, somebody renames the file and is about to change it. Its lessons come back.")
    sandbox.run("shop", "git", "mv", "charge.py", "billing.py")
    sandbox.run("shop", "git", "commit", "-q", "-m", "Rename charge.py")
    sandbox.run("shop", "gitkb", "context", "billing.py")

    sandbox.announce("So they do for a question in other words, typo and all.")
    sandbox.run("shop", "gitkb", "search", "why was a customer biled twice?")

    sandbox.announce("Somebody tidies the fix away all the same, and is told before the change goes any further.")
    sandbox.commit("shop", "billing.py", _CARELESS_CHARGE, ("refactor: simplify the charge",))
