"""The command line: it parses, prompts and prints, and holds no logic."""
