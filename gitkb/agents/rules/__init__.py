"""Writes lessons as path-scoped rule files, for agents and review bots that run without gitkb."""
