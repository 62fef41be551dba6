"""Finds the texts that say one thing in nearly the same words, so that flush can put them on one page."""

from collections.abc import Hashable, Sequence

from gitkb.text.opposites import contradicts
from gitkb.text.statements import read_statement


def group_wordings(texts: Sequence[str]) -> list[list[int]]:
    """Partitions the indexes of `texts`. Which texts share a group does not depend on their order.

    Wordings may differ in grammar, filler words and phrase order. They may not differ in one meaningful word, however
    long they are: a score would let "billing" and "search" pass as a typo.
    """
    alike: dict[Hashable, list[int]] = {}
    for index, text in enumerate(texts):
        alike.setdefault(wording_key(text), []).append(index)
    return sorted(sorted(group) for indexes in alike.values() for group in _split_disagreeing(indexes, texts))


def wording_key(text: str) -> Hashable:
    """Equal for texts that name the same things and deny as many."""
    statement = read_statement(text)
    return (statement.terms, len(statement.denials)) if statement.terms else text


def _split_disagreeing(indexes: list[int], texts: Sequence[str]) -> list[list[int]]:
    groups: list[list[int]] = []
    for index in sorted(indexes, key=texts.__getitem__):
        for group in groups:
            if not any(contradicts(texts[index], texts[member]) for member in group):
                group.append(index)
                break
        else:
            groups.append([index])
    return groups
