"""Puts gitkb into the files of each agent, and takes it out again."""
