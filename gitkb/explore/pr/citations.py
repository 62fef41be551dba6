"""Finds the tickets that a commit message names, and whether it claims to fix them."""

import re

# Exactly four digits: `#55` is a PR, and `#issuecomment-4412325324` a comment.
_NUMBER = r"(?<![0-9A-Za-z&/#])#([0-9]{4})(?![0-9A-Za-z])"
_LIST = rf"{_NUMBER}(?:(?:[\s,/&+]|and\b|\(P[0-3]\)){{1,12}}{_NUMBER})*+"
_FIXES = rf"(?i)\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?)[:\s]{{1,8}}(?:(?:tickets?|issues?)\s{{1,8}})?({_LIST})"
_HEDGE = r"(?i)(?:\bnot|n['’]t|\bnever|\bpart(?:ial)?ly)(?:\s+(?:yet|fully|really))?\s+$"
_HEDGE_REACH = 32


def cited_tickets(message: str) -> dict[int, bool]:
    """Gives each number, with True for `Fixes #0006` and False for a mere mention such as `Refs #0009`."""
    cited = dict.fromkeys(map(int, re.findall(_NUMBER, message)), False)
    if cited and not message.startswith('Revert "'):
        for claim in re.finditer(_FIXES, message):
            if not re.search(_HEDGE, message[max(claim.start() - _HEDGE_REACH, 0) : claim.start()]):
                cited |= dict.fromkeys(map(int, re.findall(_NUMBER, claim[1])), True)
    return cited
