"""Turns pending lessons into pages, in one transaction that only adds files."""

import subprocess
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from gitkb.errors import GitkbError
from gitkb.lessons.actions.refresh import refresh_buffer
from gitkb.lessons.model import Occurrences
from gitkb.lessons.records import Candidate
from gitkb.lessons.skills.candidates import as_candidates
from gitkb.lessons.state.history import scan
from gitkb.lessons.state.pending import pending, report_gaps, unsettled
from gitkb.lessons.state.stated_commits import with_stated_commits
from gitkb.store.project import Project
from gitkb.store.transaction import refuse_unfinished_operation, transaction
from gitkb.text.plain import counted, shorten

_LISTED_IN_MESSAGE = 20
_STDERR = 2


@dataclass(frozen=True)
class FlushResult:
    pages: list[str]
    commit: str | None = None
    flushed: int = 0  # Lessons, of which a page may hold several.
    candidates: list[Candidate] = field(default_factory=list)


def flush(
    project: Project,
    *,
    wave: int | None = None,
    gate: str | None = None,
    from_range: str | None = None,
    commit: bool = True,
    dry_run: bool = False,
) -> FlushResult:
    if dry_run:
        pages, flushed = make_pages(project, _lessons(project, from_range))
        return FlushResult(sorted(pages), None, flushed)
    if gate:
        refuse_unfinished_operation(project.repo, "flush", during_merge=not commit)
        _pass_gate(project, gate)
    with transaction(project.repo, "flush", during_merge=not commit) as changes:
        pages, flushed = make_pages(project, _lessons(project, from_range))
        for path, page in pages.items():
            changes.write(path, page)
        result = FlushResult(sorted(pages), None, flushed)
        if pages and commit:
            result = replace(result, commit=changes.commit(_message(project, result, wave)))
        elif pages:
            changes.stage()
        del pages  # Frees their text before the candidates are clustered.
        return replace(result, candidates=as_candidates(refresh_buffer(project)))


def make_pages(project: Project, lessons: Iterable[Occurrences]) -> tuple[dict[str, str], int]:
    """Gives the text of each new page by its path, and how many lessons they hold. Nothing is written."""
    from gitkb.lessons.pages.drafts import draft_pages
    from gitkb.lessons.pages.rendering import page_path, render_page

    drafts, pages = draft_pages(project, lessons), {}
    for draft in project.reporter.track(drafts, "Writing pages", len(drafts)):
        page = render_page(project, draft)
        pages[page_path(project, draft, page)] = page
    return pages, len({mention.id for draft in drafts for mention in draft.mentions})


def _lessons(project: Project, from_range: str | None) -> Iterable[Occurrences]:
    repo = project.repo
    report_gaps(project)
    if from_range is not None:
        mentions = scan(project, repo.resolve_range(from_range))
        return unsettled(project, with_stated_commits(project, mentions)).values()
    merging = repo.merge_heads()
    return pending(project, scan(project, [*merging, f"^{repo.head}"]) if merging else ()).values()


def _pass_gate(project: Project, command: str) -> None:
    """Runs before the lock is taken, as a test suite may be slow. Its output stays out of stdout, for --json."""
    status = subprocess.run(command, shell=True, cwd=project.root, stdout=_STDERR, check=False).returncode
    if status:
        raise GitkbError(f"the gate failed with exit status {status}: {command}", hint="nothing was flushed")


def _message(project: Project, result: FlushResult, wave: int | None) -> str:
    fields = {"lessons": counted(result.flushed, "lesson"), "count": result.flushed, "wave": wave}
    if wave is None:
        subject = project.config.subject("flush", "docs(knowledge): flush {lessons}", **fields)
    else:
        subject = project.config.subject("flush_wave", "docs(knowledge): flush {lessons} from Wave {wave}", **fields)
    names = [f"- {shorten(path.rpartition('/')[2], 96)}" for path in result.pages[:_LISTED_IN_MESSAGE]]
    more = len(result.pages) - len(names)
    if more:
        names.append(f"- and {more:,} more")
    return "\n".join([subject, "", *names])
