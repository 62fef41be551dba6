"""Random use of real git, with real hooks: every lesson stays pending, on a page, or recoverable."""

import shutil
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from gitkb import KnowledgeBase
from gitkb.lessons.actions.recover import recover
from gitkb.lessons.state.catalog import load_pages
from support import Repo

on_topic = precondition(lambda machine: machine.branch == "topic")


class Team(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.repo = Repo.create(self.folder / "repo").adopt()
        self.base = KnowledgeBase.open(self.repo.path)
        self.branch, self.learned, self.root = "main", set(), self.repo.head()

    def teardown(self):
        shutil.rmtree(self.folder)

    def attempt(self, operation, *args):
        if self.repo.run("git", operation, *args, status=None).returncode:
            self.repo.run("git", operation, "--abort", status=None)
            self.repo.git("reset", "-q", "--hard")

    def new_lesson(self):
        self.learned.add(text := f"Keep shard {len(self.learned)} under its quota")
        return text

    @rule(tag=st.sampled_from(["PATTERN", "INCIDENT"]))
    def commit(self, tag):
        self.repo.learn(self.new_lesson(), tag)

    @precondition(lambda machine: machine.branch == "main")
    @rule()
    def start_a_topic(self):
        self.repo.git("branch", "topic")
        self.repo.commit("Main moves on")
        self.repo.git("switch", "-q", "topic")
        self.repo.learn(self.new_lesson())
        self.branch = "topic"

    @precondition(lambda machine: machine.repo.head() != machine.root)
    @rule(
        operation=st.sampled_from(
            ["commit --amend --allow-empty -m Tidy", "revert --no-edit HEAD", "reset --hard HEAD~"]
        )
    )
    def undo_the_last_commit(self, operation):
        self.attempt(*operation.split())

    @rule()
    def fix_up(self):
        self.repo.commit("Target")
        self.repo.commit(f"fixup! Target\n\n[PATTERN] {self.new_lesson()}\n")
        self.attempt("rebase", "-qi", "--autosquash", "HEAD~2")

    @on_topic
    @rule()
    def rebase(self):
        self.attempt("rebase", "-q", "main")

    @on_topic
    @rule(how=st.sampled_from(["merge", "squash", "forge squash"]))
    def land(self, how):
        self.repo.git("switch", "-q", "main")
        self.attempt("merge", "-q", "--no-edit" if how == "merge" else "--squash", "topic")
        if how != "merge":
            hooks = ["-c", "core.hooksPath=/dev/null"] if how == "forge squash" else []
            self.repo.git(*hooks, "commit", "-q", "--allow-empty", "-m", "Title (#1)")
        self.repo.git("branch", "-qD", "topic")
        self.branch = "main"

    @rule()
    def flush(self):
        self.base.flush()
        assert self.base.pending() == [] and not self.repo.dirty()

    @invariant()
    def the_cache_follows_every_step(self):
        self.warm = self.answers()

    @rule()
    def warm_equals_cold(self):
        shutil.rmtree(self.repo.path / ".git/gitkb")
        assert self.answers() == self.warm

    def answers(self):
        return self.base.pending(), self.base.search("shard quota"), self.base.context(["."])

    @rule()
    def rename_a_file(self):
        names = [name for name in self.repo.git("ls-files").splitlines() if not name.startswith((".", "knowledge/"))]
        if names:
            self.repo.git("mv", names[0], f"{names[0]}.moved")
            self.repo.git("commit", "-qm", "Move")

    @invariant()
    def every_lesson_is_somewhere(self):
        pending = {lesson.text for lesson in self.base.pending()}
        on_pages = {text for page in load_pages(self.repo.project()) for text in page.wordings}
        recoverable = {lesson.text for lesson in recover(self.repo.project()).lessons}
        waiting_on_main = self.repo.git("log", "--format=%B", "main") if self.branch == "topic" else ""
        assert not pending & on_pages
        assert all(text in waiting_on_main for text in self.learned - pending - on_pages - recoverable)


TestTeam = Team.TestCase
TestTeam.settings = settings(max_examples=6, stateful_step_count=14)
