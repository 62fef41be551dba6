"""Whether `wiki query` answers when it can, and admits it when it cannot.

    python tests/benchmarks/wiki_query.py DATA

DATA holds docs.jsonl (id, title, text), queries.jsonl (id, text) and qrels.tsv (query, document). Every other document
goes into a wiki, so the questions on the rest have no answer there. The first 400 questions are asked.
"""

import json
import sys
import tempfile
from pathlib import Path

from wiki_vault import fill, new_wiki

from gitkb.wiki.modes.query import query
from gitkb.wiki.storage.vault import Vault

QUESTIONS = 400


def main(data, scratch):
    docs, questions = ([*map(json.loads, (data / f"{name}.jsonl").open())] for name in ("docs", "queries"))
    relevant = {}
    for line in (data / "qrels.tsv").read_text().splitlines():
        relevant.setdefault(line.split()[0], set()).add(line.split()[1])
    slugs = {doc["id"]: f"doc-{number}" for number, doc in enumerate(docs) if number % 2}
    repo = new_wiki(scratch / "repo")
    fill(repo, [(slugs[doc["id"]], doc.get("title") or "Text", doc["text"], "") for doc in docs if doc["id"] in slugs])
    vault = Vault.open(repo.project())
    answerable, unanswerable = [], []
    for question in questions[:QUESTIONS]:
        wanted = {slugs[doc] for doc in relevant[question["id"]] if doc in slugs}
        answer = query(vault, question["text"], model="none")
        first = Path(answer.passages[0].page).stem if answer.covered else None
        (answerable if wanted else unanswerable).append(first and (first in wanted))
    answered = [right for right in answerable if right is not None]
    print(f"answerable:   {len(answered)} of {len(answerable)} answered, {sum(answered)} first from the right source")
    print(f"unanswerable: {unanswerable.count(None)} of {len(unanswerable)} admitted")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
