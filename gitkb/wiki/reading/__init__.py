"""Reading a source: its passages, its claims and what they conflict with. Nothing here writes."""
