"""Matches lessons to a query, a prompt or an error message."""
