"""Makes the result of an MCP tool."""

import json
from dataclasses import asdict
from typing import Any

from mcp.types import CallToolResult, TextContent


def tool_result(record: Any, warnings: list[str]) -> CallToolResult:
    """Gives a dataclass as the command's JSON would, with a `warnings` key if the call warned of anything."""
    fields = asdict(record)
    if warnings:
        fields["warnings"] = warnings
    text = json.dumps(fields, ensure_ascii=False, indent=2)
    return CallToolResult(content=[TextContent(type="text", text=text)], structured_content=fields)
