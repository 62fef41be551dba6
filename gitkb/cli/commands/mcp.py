"""Serve recall, the guard, record_lesson and the wiki over the Model Context Protocol, on stdin and stdout."""

from argparse import ArgumentParser, Namespace
from importlib.util import find_spec

from gitkb.cli.output import Output
from gitkb.errors import GitkbError
from gitkb.store.project import Project


def configure(parser: ArgumentParser) -> None:
    """It takes no arguments."""


def run(args: Namespace, out: Output) -> int:
    if not find_spec("mcp"):
        from gitkb.extras import install_command

        raise GitkbError("the MCP server is an extra that is not installed", hint=f"run: {install_command('mcp')}")
    from gitkb.agents.server import build_server

    build_server(Project.open().root).run("stdio")
    return 0
