"""Finds the texts that say one thing in nearly the same words, so that flush can put them on one page."""

import re
from collections.abc import Hashable, Sequence
from itertools import pairwise

from gitkb.text.opposites import contradicts
from gitkb.text.statements import LINKS, Statement, read_statement
from gitkb.text.tokens import stem

# What one of these is tied to decides the meaning. The Japanese ones follow their term.
_LINKS_BEFORE_THEIR_TERM = frozenset(["when", "and", "to", "by", stem("only")])
_LINKS_AFTER_THEIR_TERM = frozenset("が に へ と".split())


def group_wordings(texts: Sequence[str]) -> list[list[int]]:
    """Partitions the indexes of `texts`. Which texts share a group does not depend on their order.

    Wordings may differ in grammar, filler words and phrase order. They may not differ in one meaningful word, however
    long they are: a score would let "billing" and "search" pass as a typo.
    """
    alike: dict[Hashable, list[int]] = {}
    for index, text in enumerate(texts):
        alike.setdefault(wording_key(text), []).append(index)
    groups = []
    for indexes in alike.values():
        groups += _split_disagreeing(indexes, texts)
    return sorted(sorted(group) for group in groups)


def wording_key(text: str) -> Hashable:
    """Gives one key to texts that name the same things and deny as many."""
    statement = read_statement(text)
    return (statement.terms, len(statement.denials)) if statement.terms else text


def _split_disagreeing(indexes: list[int], texts: Sequence[str]) -> list[list[int]]:
    groups: list[list[int]] = []
    for index in sorted(indexes, key=texts.__getitem__):
        for group in groups:
            if not any(_may_differ(texts[index], texts[member]) for member in group):
                group.append(index)
                break
        else:
            groups.append([index])
    return groups


def _may_differ(a: str, b: str) -> bool:
    """Compares texts with the same terms. A doubt is enough, since keeping two apart only costs a page."""
    one, other = read_statement(a), read_statement(b)
    denies_alike = one.denied <= other.denied or other.denied <= one.denied
    return contradicts(a, b) or not denies_alike or _links_attach_differently(one, other) or _is_shuffled(a, b)


def _links_attach_differently(one: Statement, other: Statement) -> bool:
    """Finds a link tied to another term ("when the build fails"), or a term to another link ("by the client")."""
    ours, theirs = _link_term_pairs(one), _link_term_pairs(other)
    lost, gained = ours - theirs, theirs - ours
    return any(link == new_link or term == new_term for link, term in lost for new_link, new_term in gained)


def _link_term_pairs(statement: Statement) -> set[tuple[str, str]]:
    pairs = list(pairwise(statement.sequence))
    ties = {(link, term) for link, term in pairs if link in _LINKS_BEFORE_THEIR_TERM and term not in LINKS}
    return ties | {(link.replace("へ", "に"), term) for term, link in pairs if link in _LINKS_AFTER_THEIR_TERM}


def _is_shuffled(a: str, b: str) -> bool:
    """Tells whether only the order changed, with no comma or particle to show that it was a phrase that moved."""
    if re.search("[はがをにでのとへも]", a + b):
        return False
    ours, theirs = _words_and_commas(a), _words_and_commas(b)
    return ours != theirs and sorted(ours) == sorted(theirs)


def _words_and_commas(text: str) -> list[str]:
    without_hiragana = re.sub("[ぁ-ゖ]+", " ", text)
    return re.findall(r"\w+|,", without_hiragana.lower())
