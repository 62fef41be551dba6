"""Remove gitkb's git hooks and put back those that were there. Pages, config and the buffer stay."""

from argparse import ArgumentParser, Namespace

from gitkb.cli.output import Output
from gitkb.git.repository import Repository
from gitkb.githooks.install import inspect_hooks, uninstall_hooks
from gitkb.text.plain import counted


def configure(parser: ArgumentParser) -> None:
    """It takes no arguments."""


def run(args: Namespace, out: Output) -> int:
    repo = Repository.discover()
    removed = uninstall_hooks(repo)
    summary = f"Removed {counted(len(removed), 'hook')}. Your data is kept." if removed else "No hook was installed."
    out.show({"removed": removed}, lambda _: [summary])
    for hook in inspect_hooks(repo):
        if hook.state == "delegated":
            out.warn(f"{hook.path} still calls gitkb; remove that line yourself")
    return 0
