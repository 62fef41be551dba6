"""Writes pages. `compiler` turns a raw into them, and `change` commits the result."""
