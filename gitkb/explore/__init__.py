"""Exploratory verification of a pull request: a ledger that enforces the rules, so workers only have to find bugs."""
