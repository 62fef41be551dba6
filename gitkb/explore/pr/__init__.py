"""The pull request: following its pushes, and commenting on it."""
