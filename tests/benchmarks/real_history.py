"""Replays a real repository as if its authors had tagged their commits, and scores `context --diff` against git.

python tests/benchmarks/real_history.py REPOSITORY [--commits 9000] [--cases 120]

A case is a change whose message cites an earlier commit by its hash. The repository itself is not changed.
"""

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter

import pygit2

from gitkb import KnowledgeBase

FIRST_HITS = 3
MAX_FILES = 10


class History:
    def __init__(self, source, folder, size):
        subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", source, folder], check=True)
        self.folder, self.size = folder, size
        self.objects = pygit2.Repository(folder)
        self.hashes = self.git("rev-list", "--date-order", "--reverse", f"-{size}", "HEAD").split()
        self.changes = [name for name in self.hashes if len(self.objects[name].parent_ids) == 1]
        self.tagged = {}

    def git(self, *args):
        return subprocess.run(["git", *args], cwd=self.folder, capture_output=True).stdout.decode(errors="replace")

    def message(self, name):
        return self.objects[name].raw_message.decode(errors="replace")

    def files(self, name):
        return self.git("diff", "-z", "--name-only", "--no-renames", f"{name}^", name).split("\0")[:-1]

    def cases(self, most):
        """Gives the latest changes that cite an ancestor, oldest first, each with what it cites."""
        by_start = {name[:7]: name for name in self.changes}
        found = []
        for name in reversed(self.changes):
            message = self.message(name)
            if len(found) == most or re.search(r"(?i)\brevert|cherry.picked", message):
                continue
            named = {by_start.get(word[:7]) for word in re.findall(r"\b[0-9a-f]{7,40}\b", message)} - {None}
            cited = {other for other in named if self.objects.descendant_of(name, other)}
            if cited and 0 < len(self.files(name)) <= MAX_FILES:
                found.append((name, cited))
        return found[::-1]

    def tag(self, lessons):
        """Copies the commits, and gives each of these a lesson that ends in its own hash."""
        for name in self.hashes:
            commit, message = self.objects[name], self.message(name).strip()
            if name in lessons:
                subject = message.partition("\n")[0]
                message += f"\n\nKnowledge: [INCIDENT] {subject} ({name[:12]})\n"
            parents = [self.tagged.get(str(parent), parent) for parent in commit.parent_ids]
            copy = self.objects.create_commit(None, commit.author, commit.committer, message, commit.tree_id, parents)
            self.tagged[name] = copy

    def stand_before(self, name):
        """Leaves the change in the work tree, as its author had it."""
        parent = str(self.objects[name].parent_ids[0])
        self.git("checkout", "-qf", "--detach", str(self.tagged.get(parent, parent)))
        self.git("read-tree", "--reset", "-u", name)


def from_gitkb(history, name, lessons):
    history.stand_before(name)
    by_start = {lesson[:12]: lesson for lesson in lessons}
    hits = KnowledgeBase.open(history.folder).context(diff="HEAD")
    return [by_start.get(hit.text[-13:-1]) for hit in hits]


def from_log(history, name, lessons):
    latest = history.git("rev-list", "--no-merges", "-200", f"{name}^", "--", *history.files(name))
    return [other for other in latest.split() if other in lessons]


def from_blame(history, name, lessons):
    lines_by_commit = Counter()
    for path in history.files(name):
        patch = history.git("diff", "-U4", f"{name}^", name, "--", path)
        ranges = [f"-L{first},+{count}" for first, count in re.findall(r"(?m)^@@ -(\d+),([1-9]\d*)", patch)]
        if ranges:
            blame = history.git("blame", "-ls", *ranges, f"{history.hashes[0]}..{name}^", "--", path)
            lines_by_commit.update(line.partition(" ")[0] for line in blame.splitlines())
    return [other for other, _ in lines_by_commit.most_common() if other in lessons]


def report_speed(history):
    def seconds(*command):
        start = time.perf_counter()
        subprocess.run(command, cwd=history.folder, check=True, capture_output=True)
        return time.perf_counter() - start

    def answer(back):
        history.stand_before(history.changes[-min(back, len(history.changes))])
        return seconds(sys.executable, "-m", "gitkb", "context", "--diff", "HEAD")

    log = ("git", "log", f"-{history.size}", "--name-only", "--no-renames", "--format=%H")
    floor = statistics.median(seconds(*log) for _ in range(3))
    first = answer(1)
    switch = statistics.median(answer(back) for back in (100, 10, 280, 40, 190, 70, 240))
    print(f"first answer {first / floor:.1f} logs, after a switch {switch / floor:.2f}; a log takes {floor:.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository")
    parser.add_argument("--commits", type=int, default=9000)
    parser.add_argument("--cases", type=int, default=120)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        history = History(args.repository, folder, args.commits)
        cases = history.cases(args.cases)
        lessons = {name for name in history.changes if int(name, 16) % 3 == 0}.union(*(cited for _, cited in cases))
        history.tag(lessons)
        print(f"{len(lessons)} lessons, {len(cases)} cases")
        report_speed(history)
        for label, rank in {"gitkb": from_gitkb, "git blame": from_blame, "git log": from_log}.items():
            found = sum(not cited.isdisjoint(rank(history, name, lessons)[:FIRST_HITS]) for name, cited in cases)
            print(f"{label:10} {found / max(len(cases), 1):.0%}")


if __name__ == "__main__":
    main()
