"""Finds the tickets, and the PR comments, that probably say what a ticket says."""

import re
from collections.abc import Iterable, Iterator, Sequence

from gitkb.explore.tickets.ticket_format import Ticket
from gitkb.text.opposites import contradicts
from gitkb.text.similarity import SimilarityIndex, profile
from gitkb.text.tokens import split_words

# Scores are out of 1,000. A warning costs a glance, while a repeat holds a finding back, so it needs more.
_DUPLICATE = 370
_DUPLICATE_AT_SAME_PLACE = 300
_REPEAT = 650
_SHARE_OF_TITLE = 0.8
_FEWEST_FEATURES = 3
_MOST_SHOWN = 3
_SENTENCE_END = r"\n|(?<=[.!?]) |。"


def likely_duplicates(ticket: Ticket, others: Iterable[Ticket]) -> list[Ticket]:
    """Lists the closest first."""
    known = {other.number: other for other in [*others, ticket]}
    index = SimilarityIndex({number: profile(each.title) for number, each in known.items()})
    scores = {number: score for _, number, score in index.pairs([ticket.number])}
    # Among thousands of tickets every word of a title may be common, and the index passes over common words.
    scores |= {number: 1000 for number, each in known.items() if each.title.lower() == ticket.title.lower()}
    on_same_line = {number for number, each in known.items() if ticket.shares_a_line_with(each)}
    for number in on_same_line:
        scores[number] = scores.get(number, 0) + _DUPLICATE
    del scores[ticket.number]

    def is_close(number: int) -> bool:
        same_place = not set(ticket.locations).isdisjoint(known[number].locations)
        return scores[number] >= (_DUPLICATE_AT_SAME_PLACE if same_place else _DUPLICATE)

    closest = sorted(filter(is_close, scores), key=lambda number: (-scores[number], number))
    return [known[number] for number in closest[:_MOST_SHOWN]]


def repeated_in(tickets: Sequence[Ticket], comments: Sequence[str]) -> dict[int, int]:
    """Gives, for each ticket whose title a comment already states in any words, that comment's position."""
    sentences = [(position, text) for position, comment in enumerate(comments) for text in _sentences(comment)]
    profiles = {index: profile(text) for index, (_, text) in enumerate(sentences)}
    titles = {-ticket.number: ticket.title for ticket in tickets}
    index = SimilarityIndex(profiles | {key: profile(title) for key, title in titles.items()})
    close = {(key, other) for key, other, score in index.pairs(titles) if other >= 0 and score >= _REPEAT}
    features = [set(each.features.split()) for each in profiles.values()]
    spelled = list(map(_spelled, comments))
    repeated: dict[int, int] = {}
    for key, title in titles.items():
        words = _spelled(title)
        quoting = [position for position, comment in enumerate(spelled) if words in comment]
        if quoting and len(words.split()) > 1:
            repeated[-key] = quoting[0]
            continue
        own = set(profile(title).features.split())
        # A long sentence scores low even when it holds the whole title.
        enough = max(_FEWEST_FEATURES, _SHARE_OF_TITLE * len(own))
        for other, (position, text) in enumerate(sentences):
            if ((key, other) in close or len(own & features[other]) >= enough) and not contradicts(title, text):
                repeated[-key] = position
                break
    return repeated


def _spelled(text: str) -> str:
    return f" {' '.join(split_words(text)).lower()} "


def _sentences(comment: str) -> Iterator[str]:
    for sentence in re.split(_SENTENCE_END, re.sub(r"#\d+|\bP[0-3]\b", "", comment)):
        text = sentence.strip("#*-—>: \t\r")
        if text:
            yield text
