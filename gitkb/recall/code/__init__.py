"""Finds and ranks lessons by the files and lines that they are about."""
