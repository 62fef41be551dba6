"""How lessons and skill candidates are listed."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gitkb.cli.output import Line, styled
from gitkb.lessons.records import Lesson
from gitkb.text.secrets import redact

if TYPE_CHECKING:
    from gitkb.lessons.records import Candidate

_CANDIDATES_SHOWN = 5


def lesson_lines(lessons: Sequence[Lesson]) -> Iterator[Line]:
    for lesson in lessons:
        specs = ", ".join(dict.fromkeys(source.spec for source in lesson.sources))
        repeats = f"; {lesson.occurrences} occurrences" if lesson.occurrences > 1 else ""
        tag = styled(f"[{lesson.type.upper()}:{lesson.category}]", "cyan")
        yield [styled(f"  {lesson.id} ", "dim"), tag, f" {redact(lesson.text)}", styled(f" ({specs}{repeats})", "dim")]


def candidate_summary(candidates: Sequence["Candidate"]) -> Iterator[Line]:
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
