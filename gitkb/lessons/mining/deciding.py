"""The proposals of one run, and the decisions that turn them into pages or discards."""

from collections.abc import Sequence

from gitkb.lessons.actions.review import Decision, Reviewed, review
from gitkb.lessons.mining.proposals import find_proposals
from gitkb.lessons.records import Lesson, as_lesson
from gitkb.lessons.syntax.names import resolve_id
from gitkb.store.project import Project


class Proposals:
    def __init__(self, project: Project, *, since: str | None = None, limit: int | None = None) -> None:
        self._project = project
        self._all = find_proposals(project, since)
        self.total = len(self._all)
        self.best = list(self._all)[:limit]
        """The ids within the limit, in order of rank."""

    def lessons(self, ids: Sequence[str]) -> list[Lesson]:
        return [as_lesson(self._all[id_], self._project.config.categories) for id_ in ids]

    def subject_of(self, id_: str) -> str:
        return self._all[id_][0].subject

    def decide(
        self, decisions: Sequence[Decision], *, accept_rest: bool = False, skip_settled: bool = False
    ) -> Reviewed:
        """Makes one commit. A decision may name any proposal; the rest are those within the limit."""
        decisions = [each._replace(id=resolve_id(each.id, self._all, "proposal", "mine")) for each in decisions]
        decided = {decision.id for decision in decisions}
        decisions += [Decision(id_, "accept") for id_ in self.best if accept_rest and id_ not in decided]
        mentions = [mention for id_ in dict.fromkeys(each.id for each in decisions) for mention in self._all[id_]]
        return review(self._project, decisions, skip_settled=skip_settled, proposals=mentions)
