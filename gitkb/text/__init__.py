"""Pure functions over text: keys, tokens, similarity, secrets and Markdown."""
