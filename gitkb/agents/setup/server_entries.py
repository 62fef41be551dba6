"""Adds the MCP server to an agent's settings, and takes it out again. An entry that somebody changed is theirs."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gitkb.agents.setup import jsontext
from gitkb.text.file_style import usual_newline

MCP_KEY = "gitkb-knowledge"
SERVER = {"command": "gitkb", "args": ["mcp"]}

_TABLE = f'[mcp_servers.{MCP_KEY}]\ncommand = "gitkb"\nargs = ["mcp"]\n'


@dataclass(frozen=True)
class JsonServer:
    entry: Mapping[str, Any]
    section: str = "mcpServers"
    allows_comments: bool = False

    def add(self, text: str) -> str:
        text = jsontext.editable(text, allows_comments=self.allows_comments)
        text = jsontext.with_member(text, [], self.section, {})
        return jsontext.with_member(text, [self.section], MCP_KEY, self.entry)

    def remove(self, text: str) -> str:
        servers = jsontext.value_at(text).get(self.section) if text else None
        is_ours = isinstance(servers, dict) and servers.get(MCP_KEY) == self.entry
        return jsontext.prune(text, [self.section, MCP_KEY]) if is_ours else text


class TomlServer:
    def add(self, text: str) -> str:
        if _toml_entry(text) is not None:
            return text
        newline = usual_newline(text)
        longer = (text and text + newline) + _TABLE.replace("\n", newline)
        _toml_entry(longer)  # An inline `mcp_servers` cannot be added to.
        return longer

    def remove(self, text: str) -> str:
        newline = usual_newline(text)
        before, table, after = text.partition(_TABLE.replace("\n", newline))
        if not table or _toml_entry(text) != SERVER:
            return text
        return (before if after.strip() else before.removesuffix(newline)) + after.removeprefix(newline)


Server = JsonServer | TomlServer


@dataclass(frozen=True)
class NoServer:
    """Stands in a server's place for a team that does not want its entry, and takes out one that is there."""

    server: Server

    def add(self, text: str) -> str:
        return self.server.remove(text)

    def remove(self, text: str) -> str:
        return self.server.remove(text)


def _toml_entry(text: str) -> object:
    servers = tomllib.loads(text).get("mcp_servers")
    return servers.get(MCP_KEY) if isinstance(servers, dict) else None
