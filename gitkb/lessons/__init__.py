"""From tagged commit messages to pages and skills."""
