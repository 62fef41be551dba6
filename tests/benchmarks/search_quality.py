"""Scores search, and the agent hook's choice of when to speak, on labelled retrieval sets.

python tests/benchmarks/search_quality.py DATA

Each folder `DATA/retrieval-*` holds `docs.jsonl` (id, title, text), `queries.jsonl` (id, text) and `qrels.tsv`
(query_id, doc_id, relevance). Every document becomes a page. For the hook, the other sets' queries stand for prompts
about something else.
"""

import argparse
import csv
import json
import math
import tempfile
from pathlib import Path
from statistics import mean

from workload import Repo

from gitkb.recall.opening import open_index
from gitkb.recall.relevance import fitting
from gitkb.recall.search import search


def records(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def discounted(gains):
    return sum(gain / math.log2(place + 1) for place, gain in enumerate(gains[:10], 1))


def project_with(documents, folder):
    """Also gives each page's document."""
    repo, ids = Repo.create(folder / "repo"), {}
    for number, document in enumerate(documents):
        ids[path := f"knowledge/reference-data-{number}.md"] = document["id"]
        title = json.dumps(document["title"] or "untitled", ensure_ascii=False)
        repo.write(path, f"---\ntype: reference\ncategory: data\ntitle: {title}\n---\n{document['text']}\n")
    return repo.project(), ids


def score(folder, strangers, scratch):
    project, ids = project_with(records(folder / "docs.jsonl"), scratch / folder.name)
    gains = {}
    with open(folder / "qrels.tsv", newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            gains.setdefault(row["query_id"], {})[row["doc_id"]] = int(row["relevance"])
    index, scores, helped = open_index(project), [], []
    for query in records(folder / "queries.jsonl"):
        wanted = gains[query["id"]]
        ranked = [wanted.get(ids[found.entry.path], 0) for found in search(project, query["text"])]
        scores.append(discounted(ranked) / discounted(sorted(wanted.values(), reverse=True)))
        offered = fitting(index, query["text"])[:3]
        helped.append(any(wanted.get(ids[found.entry.path], 0) > 0 for found in offered))
    silent = mean(not fitting(index, query["text"]) for query in strangers) if strangers else math.nan
    print(
        f"{folder.name:22} nDCG@10 {mean(scores):.3f}   hook offers a relevant page {mean(helped):.0%}"
        f"   silent on other subjects {silent:.1%}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folders = sorted(parser.parse_args().data.glob("retrieval-*"))
    with tempfile.TemporaryDirectory() as scratch:
        for folder in folders:
            strangers = [query for other in folders if other != folder for query in records(other / "queries.jsonl")]
            score(folder, strangers, Path(scratch))


if __name__ == "__main__":
    main()
