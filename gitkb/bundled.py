"""Finds the hooks and templates that ship with gitkb."""

from pathlib import Path


def bundled(name: str) -> Path:
    """A wheel holds them inside the package; a checkout holds them beside it."""
    package = Path(__file__).parent
    inside = package / "_bundled"
    return (inside if inside.is_dir() else package.parent) / name
