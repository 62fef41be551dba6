"""One module for each agent's hook protocol: `read` gives neutral events, and `reply` wraps what gitkb says."""
