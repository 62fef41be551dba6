"""Scores what the agent hook offers for tasks typed in everyday words.

python tests/benchmarks/prompt_quality.py DATA [--meaning]

Each file `DATA/prompts/*.json` holds `lessons` (key, type, text, subject, body, file) and `prompts` (text, the keys to
`expect`, and the keys to `allow`). A prompt that expects nothing is a false alarm if it gets any other lesson.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

from workload import Repo

from gitkb.agents.hook import answer


def stocked(lessons, folder, meaning):
    """Also gives the key of each lesson's id."""
    repo = Repo.create(folder / "repo").adopt("--no-hooks")
    repo.configure("[agent]\nwait_seconds = 8\n")
    keys_by_commit = {}
    for number, lesson in enumerate(lessons):
        message = f"{lesson['subject']}\n\n{lesson['body']}\n\nKnowledge: [{lesson['type']}] {lesson['text']}\n"
        keys_by_commit[repo.commit(message, files={lesson["file"]: f"value = {number}\n"})] = lesson["key"]
    keys = {lesson["id"]: keys_by_commit[lesson["sources"][0]["commit"]] for lesson in repo.lessons()}
    repo.gitkb("flush")
    repo.git("config", "gitkb.embeddings", str(meaning))
    repo.gitkb("agent", "refresh", env={"HF_HOME": hub_folder()} if meaning else None)
    return repo, keys


def hub_folder():
    from huggingface_hub.constants import HF_HOME

    return HF_HOME


def score(path, folder, meaning):
    probe = json.loads(path.read_text(encoding="utf-8"))
    repo, keys = stocked(probe["lessons"], folder, meaning)
    tally = Counter()
    for prompt in probe["prompts"]:
        event = {"hook_event_name": "UserPromptSubmit", "cwd": str(repo.path), "prompt": prompt["text"]}
        told = str(answer(json.dumps(event).encode()))
        offered = {key for lesson_id, key in keys.items() if lesson_id in told}
        if prompt["expect"]:
            tally.update(due=1, right=bool(offered & set(prompt["expect"])))
        else:
            tally.update(undue=1, alarms=bool(offered - set(prompt.get("allow", []))))
    return tally


def report(name, tally):
    right = f"{tally['right']}/{tally['due']} ({tally['right'] / tally['due']:.0%})"
    alarms = f"{tally['alarms']}/{tally['undue']} ({tally['alarms'] / tally['undue']:.0%})"
    print(f"{name:10} right lesson {right}   false alarms {alarms}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--meaning", action="store_true", help="switch the embedding model on")
    args = parser.parse_args()
    total = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for path in sorted(args.data.glob("prompts/*.json")):
            tally = score(path, Path(scratch, path.stem), args.meaning)
            report(path.stem, tally)
            total += tally
    report("all", total)


if __name__ == "__main__":
    main()
