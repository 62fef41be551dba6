"""Turns HTML, PDF and reStructuredText into the Markdown of a raw. Start at `extract` for HTML, else `documents`."""
