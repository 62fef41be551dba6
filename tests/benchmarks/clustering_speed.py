"""Times clustering against RapidFuzz's comparison of all pairs, on the same texts in the same run.

    python tests/benchmarks/clustering_speed.py [--patterns 10000] [--texts FILE]

The patterns are halves of two texts, spliced, so each has several near neighbours. FILE gives the texts, one to a
line (the last column, if it has tabs); without it they are made of random words. The comparison needs numpy.
"""

import argparse
import resource
import sys
import time
from pathlib import Path

from workload import lesson_texts

from gitkb.store.clusters import cluster, memory_database

ADDED = 10


def timed(action):
    started = time.process_time()
    return action(), time.process_time() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--patterns", type=int, default=10_000)
    parser.add_argument("--texts", type=Path)
    args = parser.parse_args()
    lines = args.texts.read_text(encoding="utf-8").splitlines() if args.texts else []
    patterns = lesson_texts(args.patterns, [line.split("\t")[-1].split() for line in lines])

    fresh, cold = timed(lambda: cluster(patterns))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{len(patterns):,} patterns from nothing: {cold:.2f} s of CPU, peak {peak:.0f} MB, {len(fresh):,} groups")

    db = memory_database()
    cluster(patterns[:-ADDED], db=db)
    steps, warm = timed(lambda: [cluster(patterns[: len(patterns) - left], db=db) for left in reversed(range(ADDED))])
    print(f"one more pattern: {warm / ADDED:.3f} s; same groups as from nothing: {steps[-1] == fresh}")

    from rapidfuzz import fuzz, process

    _, all_pairs = timed(lambda: process.cdist(patterns, patterns, scorer=fuzz.token_sort_ratio).shape)
    print(f"cdist with token_sort_ratio: {all_pairs:.2f} s; clustering takes {cold / all_pairs:.3f} of that")
    return steps[-1] != fresh or peak >= 150 or cold > all_pairs / 5


if __name__ == "__main__":
    sys.exit(main())
