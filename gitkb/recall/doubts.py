"""Reasons to trust a lesson less. They are worked out for what is about to be shown, and kept until something moves."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from gitkb.recall.index import Index
from gitkb.recall.model import WIKI, Entry, Found

# What is left of a score for each doubt.
DISCOUNTS = {"reverted": 0.4, "superseded": 0.4, "gone": 0.55, "changed": 0.75}
_LARGELY_CHANGED_BELOW = 0.4
_ENTRIES_AT_ONCE = 1000  # Their added lines are held in memory.


def with_doubts(index: Index, found: Iterable[Found]) -> list[Found]:
    """Labelled and marked down, best first."""
    found = list(found)
    doubts = find_doubts(index, [each.entry for each in found])
    doubted = []
    for each in found:
        own = doubts.get(each.entry.key, {})
        doubted.append(each._replace(doubts=own, score=each.score * min(map(DISCOUNTS.__getitem__, own), default=1)))
    return sorted(doubted, key=lambda each: -each.score)


def find_doubts(index: Index, entries: Sequence[Entry]) -> dict[str, dict[str, str]]:
    """By key, each doubt with its reason."""
    doubts = index.cached_doubts([entry.key for entry in entries])
    unjudged = [entry for entry in entries if entry.key not in doubts and entry.type != WIKI]
    if not unjudged or not index.current:
        return doubts
    with index.writing():
        judged = dict(_work_out(index, unjudged))
        # Do not cache if another process advanced the index.
        if index.checkpoint("tip") == (index.project.repo.head or ""):
            index.cache_doubts(judged)
    return doubts | judged


def _work_out(index: Index, entries: Sequence[Entry]) -> Iterator[tuple[str, dict[str, str]]]:
    from gitkb.recall.drift import surviving_shares
    from gitkb.recall.verdicts import Verdict, Verdicts, read_verdicts

    repo, head = index.project.repo, index.project.repo.head
    ours = list(map(Verdict._make, index.db.execute("SELECT * FROM verdicts")))
    verdicts: dict[str | None, Verdicts] = {None: Verdicts(repo, head or "HEAD", ours)}
    for tip in {entry.tip for entry in entries if entry.tip}:
        verdicts[tip] = Verdicts(repo, tip, [*ours, *read_verdicts(repo, [tip, f"^{head}"] if head else [tip])])
    moved = index.db.execute("SELECT old, new, removal FROM moves").fetchall()
    removals = {old: removal for old, new, removal in moved if new is None}
    moves, here = {old: new for old, new, _ in moved}, [entry for entry in entries if not entry.tip]
    shares: dict[str, float] = {}
    for start in range(0, len(here), _ENTRIES_AT_ONCE):
        shares |= surviving_shares(repo, here[start : start + _ENTRIES_AT_ONCE], moves)
    for entry in entries:
        doubts = {}
        if revert := verdicts[entry.tip].reverting(entry):
            doubts["reverted"] = f"reverted by commit {revert[:7]}"
        if successor := verdicts[entry.tip].superseding(entry):
            doubts["superseded"] = f"superseded by commit {successor[:7]}"
        if not revert and not entry.tip:  # A revert takes the code with it, and another branch has its own files.
            if reason := _gone(entry, removals):
                doubts["gone"] = reason
            elif shares.get(entry.key, 1) < _LARGELY_CHANGED_BELOW:
                doubts["changed"] = f"changed, as {1 - shares[entry.key]:.0%} of its code is now different"
        yield entry.key, doubts


def _gone(entry: Entry, removals: Mapping[str, str | None]) -> str | None:
    if not entry.anchors or not all(path in removals for path in entry.anchors):
        return None
    # A page written by hand may name a file that git never had, such as an ignored one.
    if not entry.origins and not any(removals[path] for path in entry.anchors):
        return None
    if {removals[path] for path in entry.anchors} <= {origin.commit for origin in entry.origins}:
        return None  # The lesson says why they were removed.
    first, *others = entry.anchors
    return f"gone, as {first} and its other files no longer exist" if others else f"gone, as {first} no longer exists"
