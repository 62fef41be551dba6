"""Whether `wiki query` puts a right passage first, and says no when real docs hold no answer.

    python tests/benchmarks/wiki_questions.py DOCS QUESTIONS [--meaning]

QUESTIONS is one of the files in questions/. Its `# Files:` line says which files under DOCS go into the wiki.
"""

import argparse
import re
import tempfile
from pathlib import Path

from wiki_vault import fill, new_wiki

from gitkb.errors import GitkbError
from gitkb.wiki.modes.query import query
from gitkb.wiki.sources.snapshots import read_local
from gitkb.wiki.storage.vault import Vault


def files_for(questions, docs):
    patterns = re.search("^# Files: (.*)", questions.read_text(), re.MULTILINE)[1].split()
    return sorted(path for pattern in patterns for path in docs.glob(pattern))


def wiki_of(files, scratch):
    repo = new_wiki(scratch / "repo")
    vault = Vault.open(repo.project())
    sources = []
    for number, path in enumerate(files):
        try:
            snapshot = read_local(vault, path)
        except GitkbError as error:
            print(f"left out: {error.message}")
            continue
        sources.append((f"doc-{number}", snapshot.title, snapshot.text, ""))
    fill(repo, sources)
    return Vault.open(repo.project())


def outcome(answer, fact):
    if not answer.covered:
        return "refused"
    first = answer.passages[0]
    shown = " ".join(f"{first.header} {first.text}".split())
    return "right" if fact and re.search(fact, shown) else "wrong"


def score(vault, questions):
    answerable, unanswerable = [], []
    for line in questions.read_text().splitlines():
        if line.startswith("#"):
            continue
        question, _, fact = line.partition("\t")
        result = outcome(query(vault, question, model="none"), fact)
        (answerable if fact else unanswerable).append(result)
        if result != ("right" if fact else "refused"):
            print(f"{result}: {question}")
    counts = ", ".join(f"{answerable.count(result)} {result}" for result in ("right", "wrong", "refused"))
    print(f"{len(answerable)} answerable: {counts}")
    print(f"{len(unanswerable)} unanswerable: {unanswerable.count('refused')} refused")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("docs", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--meaning", action="store_true", help="switch the embedding model on")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        vault = wiki_of(files_for(args.questions, args.docs), Path(folder))
        vault.repo.git.run("config", "gitkb.embeddings", str(args.meaning))
        vault.project.reporter.may_download = True
        score(vault, args.questions)
