"""Scores skill candidates and flush's aggregation on labelled data.

    python tests/benchmarks/clustering_quality.py DATA

DATA holds tab-separated files with a header. `clusters-*.tsv` has the columns project, group and text.
`pairs-*.tsv` has label, text_a and text_b, where the label is 1 for two wordings of one thing and otherwise 0.
"""

import argparse
import csv
from collections import Counter, defaultdict
from pathlib import Path
from statistics import harmonic_mean, mean

from gitkb.store.clusters import cluster
from gitkb.text.opposites import contradicts
from gitkb.text.wordings import group_wordings


def read_table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def b_cubed(rows):
    """Precision and recall, averaged over rows. Each project is clustered alone."""
    texts = defaultdict(list)
    for row in rows:
        texts[row["project"]].append(row["text"])
    leader = {(project, text): group[0] for project in texts for group in cluster(texts[project]) for text in group}
    ours = [(row["project"], leader.get((row["project"], row["text"]), row["text"])) for row in rows]
    theirs = [(row["project"], row["group"]) for row in rows]
    both = list(zip(ours, theirs, strict=True))
    in_ours, in_theirs, in_both = Counter(ours), Counter(theirs), Counter(both)
    return mean(in_both[a, b] / in_ours[a] for a, b in both), mean(in_both[a, b] / in_theirs[b] for a, b in both)


def describe_pairs(pairs):
    candidate = mean(bool(cluster(pair)) for pair in pairs)
    conflict = mean(contradicts(*pair) for pair in pairs)
    one_page = mean(len(group_wordings(pair)) == 1 for pair in pairs)
    return f"{len(pairs):5} pairs: one candidate {candidate:.3f}, contradict {conflict:.3f}, one page {one_page:.3f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    for path in sorted(data.glob("clusters-*.tsv")):
        rows = read_table(path)
        precision, recall = b_cubed(rows)
        f1 = harmonic_mean([precision, recall])
        print(f"{path.name:32} {len(rows):5} texts: precision {precision:.3f}, recall {recall:.3f}, F1 {f1:.3f}")
    for path in sorted(data.glob("pairs-*.tsv")):
        rows = read_table(path)
        for label in "10":
            pairs = [(row["text_a"], row["text_b"]) for row in rows if row["label"] == label]
            print(f"{path.name:24} label {label} {describe_pairs(pairs)}")


if __name__ == "__main__":
    main()
