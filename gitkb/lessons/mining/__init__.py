"""Proposes lessons from history that has no tags.

A proposal's text decides its id, and discards are remembered by id, which makes these wordings a stored format.
"""
