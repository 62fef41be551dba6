"""A lesson's fix: the lines that its commit added and took away."""
