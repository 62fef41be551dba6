"""Notices a recorded mistake that comes back: an undone fix, or a line that a lesson's guard matches."""
