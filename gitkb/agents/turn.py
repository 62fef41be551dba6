"""Holds what every behaviour is given: the repository, the conversation and where the agent stands."""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from gitkb.agents.conversation import Conversation
from gitkb.agents.events import Call
from gitkb.agents.worktrees import worktree_holding
from gitkb.errors import GitkbError
from gitkb.git.repository import Repository
from gitkb.store.project import MAX_PATH_LENGTH, Project


class Turn(NamedTuple):
    project: Project
    conversation: Conversation
    cwd: str
    agent: str  # The protocol that this run speaks.

    @classmethod
    def of(cls, call: Call, agent: str) -> "Turn":
        project = _project(call.cwd)
        conversation = Conversation(project.repo, call.session, call.subagent)
        return cls(project, conversation, call.cwd or str(project.root), agent)

    def in_worktree_of(self, file: str) -> "Turn":
        """Follows a full path into another worktree. Another repository has no say in the agent's context."""
        file = os.path.join(self.cwd, file)
        if not _is_file_name(file):
            return self
        return self._replace(project=worktree_holding(self.project, file) or self.project)

    def paths(self, files: Iterable[str]) -> list[str]:
        """Gives the repository's names for these files and for what they link to. One outside it has none."""
        paths = []
        for file in files:
            full = os.path.join(self.cwd, file)
            if not _is_file_name(full):
                continue
            for name in (full, os.path.realpath(full)):
                with suppress(GitkbError):
                    paths.append(self.project.relative(name))
        return list(dict.fromkeys(paths))


def _is_file_name(file: str) -> bool:
    return len(file) <= MAX_PATH_LENGTH and "\0" not in file and not os.path.isdir(file)


def _project(cwd: str) -> Project:
    """`cwd` follows the agent into a worktree, and also out of the repository, to which the session still belongs."""
    try:
        return Project(Repository.discover(cwd or None, read_head=True))
    except GitkbError:
        started_in = os.environ.get("CLAUDE_PROJECT_DIR")
        if not started_in:
            raise
        return Project.open(started_in)
