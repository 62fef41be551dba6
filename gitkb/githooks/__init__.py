"""Installing the git hooks, and what they do once a shim has started Python."""
