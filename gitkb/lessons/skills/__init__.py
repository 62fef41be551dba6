"""Patterns that recur, what was decided about them, and their text as a skill."""
