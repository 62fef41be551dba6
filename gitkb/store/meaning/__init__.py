"""Compares texts by meaning, with a small model. Only `choice.py` is imported while the option is off."""
