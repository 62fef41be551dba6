"""How often `ticket new` warns of a real duplicate, and how often it warns of none.

    python tests/benchmarks/explore_duplicates.py DATA

DATA holds clusters-bugs.tsv, with the columns project, group and text: bug titles, of which those in one group are
duplicates. Each project's titles are filed in explorations of about 100 tickets, in which groups stay together.
"""

import csv
import random
import sys
from collections import Counter, defaultdict
from pathlib import Path

from gitkb.explore.tickets.duplicates import likely_duplicates
from gitkb.explore.tickets.ticket_format import Ticket

SIZE = 100


def explorations(data):
    groups = defaultdict(lambda: defaultdict(list))
    with open(data / "clusters-bugs.tsv", encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            groups[row["project"]][row["group"]].append((row["group"], row["text"]))
    for project in groups.values():
        batch = []
        for group in random.Random(1).sample(list(project.values()), len(project)):
            if len(batch := batch + group) >= SIZE:
                yield batch
                batch = []
        yield batch


def main(data):
    seen = Counter()
    for batch in explorations(data):
        tickets = [Ticket(number, text, "P2", "active", "") for number, (_, text) in enumerate(batch)]
        for ticket, (group, _) in zip(tickets, batch, strict=True):
            warned = {batch[other.number][0] for other in likely_duplicates(ticket, tickets[: ticket.number])}
            if any(earlier == group for earlier, _ in batch[: ticket.number]):
                seen.update(duplicates=1, found=group in warned)
            else:
                seen.update(new=1, wrong=bool(warned))
    print(f"{seen['found']} of {seen['duplicates']} duplicates named an earlier report")
    print(f"{seen['wrong']} of {seen['new']} new findings drew a warning")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
