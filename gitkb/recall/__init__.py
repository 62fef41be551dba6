"""Brings lessons back: search and context over pages, pending lessons, other worktrees and the wiki."""
