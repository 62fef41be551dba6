"""Average-linkage clustering of a sparse graph."""

from collections.abc import Iterable, Mapping
from heapq import heapify, heappop, heappush


def link_by_average(
    pairs: Iterable[tuple[int, int, int]], threshold: int, labels: Mapping[int, str]
) -> list[list[int]]:
    """Joins the two closest groups until no two average `threshold`. A pair that is not listed scores zero.

    Nodes with different labels never share a group. A group goes by its lowest node, and ties go to the lowest, so
    neither the order of `pairs` nor a distant part of the graph matters. Only groups of two or more are returned.
    """
    totals: dict[int, dict[int, int]] = {}
    # Each entry holds the negated average, the lower group, the higher group and their joint size.
    queue: list[tuple[float, int, int, int]] = []
    for one, other, score in pairs:
        totals.setdefault(one, {})[other] = score
        totals.setdefault(other, {})[one] = score
        if score >= threshold:
            if one > other:
                one, other = other, one
            queue.append((-score, one, other, 2))
    heapify(queue)
    groups = {node: [node] for node in totals}
    label_of = dict(labels)
    while queue:
        _, one, other, size = heappop(queue)
        if one not in groups or other not in groups or len(groups[one]) + len(groups[other]) != size:
            continue  # Queued before one of them grew.
        label = label_of.get(one) or label_of.get(other)
        if label:
            if label_of.get(other, label) != label:
                continue
            label_of[one] = label
        groups[one] += groups.pop(other)
        _merge_totals(totals, one, other)
        for neighbour, total in totals[one].items():
            neighbour_size = len(groups[neighbour])
            average = total / (size * neighbour_size)
            if average >= threshold:
                heappush(queue, (-average, min(one, neighbour), max(one, neighbour), size + neighbour_size))
    return sorted(sorted(group) for group in groups.values() if len(group) > 1)


def _merge_totals(totals: dict[int, dict[int, int]], kept: int, absorbed: int) -> None:
    for neighbour, total in totals.pop(absorbed).items():
        del totals[neighbour][absorbed]
        if neighbour != kept:
            merged = totals[kept].get(neighbour, 0) + total
            totals[kept][neighbour] = merged
            totals[neighbour][kept] = merged
