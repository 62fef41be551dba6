"""Scores search, and the agent hook's choice of when to speak, on labelled retrieval sets.

python tests/benchmarks/search_quality.py DATA [--meaning]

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
from gitkb.recall.search import search
from gitkb.recall.selection import best_first
from gitkb.recall.words.closeness import closeness_to, prepare_meaning
from gitkb.recall.words.tasks import fitting_task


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


def offered_for(index, text):
    return best_first(fitting_task(index, text, closeness_to(index, text)))[:3]


def score(folder, strangers, scratch, meaning):
    project, ids = project_with(records(folder / "docs.jsonl"), scratch / folder.name)
    project.repo.git.run("config", "gitkb.embeddings", str(meaning))
    gains = {}
    with open(folder / "qrels.tsv", newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            gains.setdefault(row["query_id"], {})[row["doc_id"]] = int(row["relevance"])
    index, scores, helped = open_index(project), [], []
    prepare_meaning(index, may_download=True)
    for query in records(folder / "queries.jsonl"):
        wanted = gains[query["id"]]
        ranked = [wanted.get(ids[found.entry.path], 0) for found in search(project, query["text"])]
        scores.append(discounted(ranked) / discounted(sorted(wanted.values(), reverse=True)))
        offered = offered_for(index, query["text"])
        helped.append(any(wanted.get(ids[found.entry.path], 0) > 0 for found in offered))
    silent = mean(not offered_for(index, query["text"]) for query in strangers) if strangers else math.nan
    print(
        f"{folder.name:22} nDCG@10 {mean(scores):.3f}   hook offers a relevant page {mean(helped):.0%}"
        f"   silent on other subjects {silent:.1%}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--meaning", action="store_true", help="switch the embedding model on")
    args = parser.parse_args()
    folders = sorted(args.data.glob("retrieval-*"))
    with tempfile.TemporaryDirectory() as scratch:
        for folder in folders:
            strangers = [query for other in folders if other != folder for query in records(other / "queries.jsonl")]
            score(folder, strangers, Path(scratch), args.meaning)


if __name__ == "__main__":
    main()
