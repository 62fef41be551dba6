"""Connects coding agents: Claude Code's hooks, an MCP server, and the files that set both up."""
