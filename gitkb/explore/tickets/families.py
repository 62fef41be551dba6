"""Groups the active tickets by family, as material for follow-up PRs."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from gitkb.explore.tickets.ledger import Ledger
from gitkb.explore.tickets.places import Place
from gitkb.explore.tickets.ticket_format import Ticket

_PATHS_IN_SCOPE = 20


@dataclass(frozen=True)
class Cluster:
    family: str | None
    name: str
    tickets: list[int]
    severity: str
    paths: list[str]  # The files that its tickets name most often.


def family_clusters(ledger: Ledger) -> list[Cluster]:
    """Lists them in the families' order, with the unassigned tickets last."""
    members: dict[str | None, list[Ticket]] = defaultdict(list)
    for ticket in ledger.active:
        members[ticket.family].append(ticket)
    clusters = []
    for family in sorted(members, key=lambda key: int(key[2:]) if key else float("inf")):
        tickets = members[family]
        paths = Counter(path for ticket in tickets for path in paths_of(ticket))
        own_name = max(ticket.family_name for ticket in tickets)
        name = ledger.settings.families.get(family, own_name) if family else "unassigned"
        top = [path for path, _ in paths.most_common(_PATHS_IN_SCOPE)]
        clusters.append(Cluster(family, name, [t.number for t in tickets], min(t.severity for t in tickets), top))
    return clusters


def alike_groups(ledger: Ledger) -> list[list[int]]:
    """Groups the active tickets whose titles are about one thing, whatever their family."""
    from gitkb.store.clusters import cluster

    by_title = defaultdict(list)
    for ticket in ledger.active:
        by_title[ticket.title].append(ticket.number)
    groups = [[number for title in titles for number in by_title.pop(title)] for titles in cluster(list(by_title))]
    return sorted(sorted(group) for group in [*groups, *by_title.values()] if len(group) > 1)


def same_line_groups(tickets: Iterable[Ticket]) -> list[list[int]]:
    """Groups the tickets whose locations overlap."""
    located = sorted((place, ticket.number) for ticket in tickets for place in ticket.places if place.first)
    groups: list[set[int]] = []
    reach = Place("")
    for place, number in located:
        if place.shares_a_line_with(reach):
            reach = reach._replace(last=max(reach.last, place.last))
        else:
            reach = place
            groups.append(set())
        groups[-1].add(number)
    distinct = {tuple(sorted(group)) for group in groups if len(group) > 1}
    return sorted(map(list, distinct))


def paths_of(ticket: Ticket) -> list[str]:
    return list(dict.fromkeys(filter(None, (place.path for place in ticket.places))))
