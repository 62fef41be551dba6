"""Gives a lesson the commit that its `Lesson-Commit:` trailer names, for a fix whose own message could not hold it."""

import re
from collections.abc import Sequence

from gitkb.git.history import read_commits
from gitkb.lessons.model import Mention
from gitkb.lessons.syntax.message import subject_and_explanation
from gitkb.store.project import Project

COMMIT_KEY = "Lesson-Commit"
_TRAILER = rf"(?m)^{COMMIT_KEY}: ([0-9a-f]{{7,64}})$"


def with_stated_commits(project: Project, mentions: Sequence[Mention]) -> list[Mention]:
    repo = project.repo
    carriers = {mention.commit for mention in mentions if mention.commit}
    if not carriers:
        return list(mentions)
    stated = {}
    for carrier in list(read_commits(repo, carriers, mentioning=[COMMIT_KEY], options=["--no-walk"])):
        found = re.search(_TRAILER, carrier.message.strip().rpartition("\n\n")[2])
        if not found:
            continue
        commit = repo.resolve(found[1])
        if commit:
            (stated[carrier.hash],) = read_commits(repo, [commit], options=["--no-walk"])
        else:
            project.reporter.warn(f"this clone lacks {found[1][:10]}, so a lesson of {carrier.hash[:7]} has no fix")
    with_fix = {(mention.id, mention.spec) for mention in mentions if mention.commit in stated}
    moved = []
    for mention in mentions:
        fix = stated.get(mention.commit or "")
        if fix:
            subject, _ = subject_and_explanation(fix.message)
            mention = mention._replace(commit=fix.hash, subject=subject)
        elif (mention.id, mention.spec) in with_fix:
            continue  # It is the same occurrence, as recorded before its fix was known.
        moved.append(mention)
    return moved
