"""Replays a real repository's history, as if each commit whose subject says "fix" had recorded a lesson.

    python tests/benchmarks/guard_quality.py REPOSITORY [--commits 6000] [--ordinary 1000] [--show]

It counts the real reverts that are noticed from their change alone, the fixes that are noticed when they are undone
inside a later, unrelated commit, and the ordinary commits that draw a warning. It changes nothing in REPOSITORY.
"""

import argparse
import re
import tempfile
from collections import defaultdict
from pathlib import Path

from gitkb.git.history import read_commits
from gitkb.git.patches import patches_of_commits, read_patches
from gitkb.git.repository import Repository
from gitkb.guard.undoing import Change, is_undone_by
from gitkb.lessons.fixes.commits import fix_in
from gitkb.text.file_kinds import is_beside_the_code


class History:
    def __init__(self, repo, most):
        self.repo = repo
        self.commits = list(read_commits(repo, ["HEAD"], options=["--no-merges", "--date-order", f"-{most}"]))[::-1]
        self.order = {commit.hash: number for number, commit in enumerate(self.commits)}
        self.ordinary = [each for each in self.commits if not re.search(r"(?i)\brevert|cherry.picked", each.message)]
        self.reverts = {}
        for commit in self.commits:
            named = re.findall(r"This reverts commit\s+([0-9a-f]{40})", commit.message)
            if len(named) == 1 and named[0] in self.order:
                self.reverts[commit.hash] = named[0]
        self.fixing = [each.hash for each in self.ordinary if re.search(r"(?i)\bfix", subject(each))]
        lessons = {*self.fixing, *self.reverts.values()}
        self.fixes = {commit: fix_in(patches) for commit, patches in patches_of_commits(repo, lessons)}
        self.by_line = defaultdict(set)
        for commit, fix in self.fixes.items():
            for hunk in fix:
                for line in (*hunk.added, *hunk.removed):
                    self.by_line[line].add(commit)

    def undone_by(self, commit, patches):
        change = Change(patches)
        near = {fix for line in (*change.adding, *change.removing) for fix in self.by_line.get(line, ())}
        undone = set()
        for fix in near:
            if self.order[fix] < self.order[commit]:
                undos = [undo for undo in change.undos_of(self.fixes[fix]) if self.is_the_same_code(commit, undo)]
                if is_undone_by(self.fixes[fix], undos) and self.repo.is_ancestor(fix, commit):
                    undone.add(fix)
        return undone

    def is_the_same_code(self, commit, undo):
        return not undo.is_in_another_file or self.repo.blob_sizes([f"{commit}^:{undo.hunk.path}"]) == [None]

    def hidden_undos(self, most):
        """Yields a fix, a later commit, and that commit's change with the fix's code taken back."""
        git = self.repo.git
        hosts = self.ordinary[::-1]
        for fix in self.fixing[::-1]:
            paths = sorted({hunk.path for hunk in self.fixes[fix] if not is_beside_the_code(hunk.path)})
            host = hosts[max(0, len(self.commits) - self.order[fix] - 200) % len(hosts)].hash
            if not paths or host == fix or not self.repo.is_ancestor(fix, host):
                continue
            patch = git.run("diff-tree", "-p", "--diff-filter=M", f"{fix}^", fix, "--", *paths)
            git.run("read-tree", host)
            if not git.attempt("apply", "-R", "--cached", stdin=patch).returncode:
                yield fix, host, read_patches(self.repo, "diff-index", "--cached", f"{host}^")
                most -= 1
                if not most:
                    return


def subject(commit):
    return commit.message.partition("\n")[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository")
    parser.add_argument("--commits", type=int, default=6000)
    parser.add_argument("--ordinary", type=int, default=1000)
    parser.add_argument("--hidden", type=int, default=200)
    parser.add_argument("--show", action="store_true", help="name each miss and each warning")
    args = parser.parse_args()
    repo = Repository.discover(args.repository)
    history = History(repo, args.commits)

    def report(name, outcomes, expected):
        print(f"{name}: {sum(outcomes.values())} of {len(outcomes)}", flush=True)
        for case, outcome in outcomes.items():
            if args.show and outcome != expected:
                print(f"  {case}")

    def named(commit):
        return f"{commit[:10]} {subject(history.commits[history.order[commit]])[:60]}"

    reverts = {}
    for commit, patches in patches_of_commits(repo, history.reverts):
        reverts[named(commit)] = history.reverts[commit] in history.undone_by(commit, patches)
    report("real reverts noticed", reverts, expected=True)

    with tempfile.TemporaryDirectory() as folder:
        repo.git.env["GIT_INDEX_FILE"] = str(Path(folder, "index"))
        cases = history.hidden_undos(args.hidden)
        hidden = {named(fix): fix in history.undone_by(host, patches) for fix, host, patches in cases}
    report("hidden undos noticed", hidden, expected=True)

    ordinary = {}
    for commit, patches in patches_of_commits(repo, [each.hash for each in history.ordinary[-args.ordinary :]]):
        undone = history.undone_by(commit, patches)
        ordinary[" <- ".join(map(named, [commit, *sorted(undone)[:1]]))] = bool(undone)
    report("ordinary commits warned", ordinary, expected=False)


if __name__ == "__main__":
    main()
