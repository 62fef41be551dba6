"""Everything that talks to git: the executable, and pygit2 for objects."""
