"""Fills the index from pages, history, other worktrees and the wiki. A warm search imports none of it."""
