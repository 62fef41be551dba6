"""Lessons written in commit messages become pages and skills, and come back when they matter."""

__version__ = "0.1.0"
