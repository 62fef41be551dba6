"""Lists lessons, pages and skill candidates."""

from collections.abc import Iterator, Sequence

from gitkb.cli.output import Line, styled
from gitkb.lessons.records import Candidate, Lesson

_CANDIDATES_SHOWN = 5
_PAGES_SHOWN = 30


def lesson_lines(lessons: Sequence[Lesson]) -> Iterator[Line]:
    for lesson in lessons:
        specs = ", ".join(dict.fromkeys(source.spec for source in lesson.sources))
        repeats = f"; {lesson.occurrences} occurrences" if lesson.occurrences > 1 else ""
        tag = styled(f"[{lesson.type.upper()}:{lesson.category}]", "cyan")
        yield [styled(f"  {lesson.id} ", "dim"), tag, f" {lesson.text}", styled(f" ({specs}{repeats})", "dim")]


def page_lines(paths: Sequence[str]) -> Iterator[Line]:
    for path in paths[:_PAGES_SHOWN]:
        yield f"  {path}"
    if len(paths) > _PAGES_SHOWN:
        yield f"  and {len(paths) - _PAGES_SHOWN:,} more"


def candidate_summary(candidates: Sequence[Candidate]) -> Iterator[Line]:
    if not candidates:
        return
    yield ""
    yield "Skill candidates ('gitkb skills' approves or rejects them):"
    for candidate in candidates[:_CANDIDATES_SHOWN]:
        where = f": detected in {', '.join(candidate.specs)} ({candidate.occurrences} occurrences)"
        conflict = "; its lessons contradict each other" if candidate.conflict else ""
        yield [styled(f"  {candidate.name}", "bold"), where, styled(conflict, "yellow")]
    if len(candidates) > _CANDIDATES_SHOWN:
        yield f"  and {len(candidates) - _CANDIDATES_SHOWN:,} more"
