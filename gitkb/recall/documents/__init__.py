"""Finds and reads the team's own documents."""
