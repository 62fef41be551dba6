"""One module for each thing that `gitkb wiki` does."""
