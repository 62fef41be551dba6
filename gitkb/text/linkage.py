"""Average-linkage clustering of a sparse graph."""

from collections.abc import Iterable, Mapping
from heapq import heapify, heappop, heappush


def link_by_average(
    pairs: Iterable[tuple[int, int, int]], threshold: int, labels: Mapping[int, str]
) -> list[list[int]]:
    """Joins the two closest groups until no two average `threshold`. A pair that is not listed scores zero.

    Nodes with different labels never share a group. Ties go to the lowest numbers, so the order of `pairs` does not
    matter. Only groups of two or more are returned.
    """
    totals: dict[int, dict[int, int]] = {}
    queue: list[tuple[float, int, int]] = []
    for one, other, score in pairs:
        totals.setdefault(one, {})[other] = score
        totals.setdefault(other, {})[one] = score
        if score >= threshold:
            queue.append((-score, one, other) if one < other else (-score, other, one))
    heapify(queue)
    groups = {node: [node] for node in totals}
    label_of = dict(labels)
    joined = max(totals, default=0)
    while queue:
        _, one, other = heappop(queue)
        if one not in groups or other not in groups:
            continue
        label = label_of.get(one) or label_of.get(other)
        if label and label_of.get(other, label) != label:
            continue
        joined += 1
        if label:
            label_of[joined] = label
        members = groups[joined] = groups.pop(one) + groups.pop(other)
        neighbours = totals[joined] = _sum_of(totals.pop(one), totals.pop(other), groups)
        for neighbour, total in neighbours.items():
            totals[neighbour][joined] = total
            average = total / (len(members) * len(groups[neighbour]))
            if average >= threshold:
                heappush(queue, (-average, neighbour, joined))
    return sorted(sorted(group) for group in groups.values() if len(group) > 1)


def _sum_of(first: dict[int, int], second: dict[int, int], alive: Mapping[int, object]) -> dict[int, int]:
    totals = {node: total for node, total in first.items() if node in alive}
    for node, total in second.items():
        if node in alive:
            totals[node] = totals.get(node, 0) + total
    return totals
