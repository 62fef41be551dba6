"""Tickets as they are on disk, and how they relate to each other."""
