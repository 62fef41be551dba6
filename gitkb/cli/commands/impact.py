"""Show whether the lessons pay: how often each was shown to an agent, caught a change, or was learned again."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from gitkb.api import CommandBase
from gitkb.cli.output import Line, Output, styled
from gitkb.recall.impact.report import Impact, LessonImpact
from gitkb.text.plain import counted, shorten

_LISTED = 10


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help=f"list every lesson, not {_LISTED} of each kind")


def run(args: Namespace, out: Output) -> int:
    out.show(CommandBase(out).impact(), lambda impact: render(impact, None if args.all else _LISTED))
    return 0


def render(impact: Impact, most: int | None) -> Iterator[Line]:
    if not impact.lessons:
        yield "No lessons yet."
        return
    yield from _summary(impact)
    active = [lesson for lesson in impact.lessons if lesson.shown or lesson.caught or lesson.repeated]
    if active:
        yield ""
        yield styled("Shown  Caught  Repeated", "cyan")
        for lesson in active[:most]:
            yield [f"{lesson.shown:>5}  {lesson.caught:>6}  {lesson.repeated:>8}", *_named(lesson)]
        yield from _left_out(active, most)
    unseen = [lesson for lesson in impact.lessons if not lesson.shown]
    if unseen:
        yield ""
        yield styled("Never shown", "cyan")
        yield from map(_named, unseen[:most])
        yield from _left_out(unseen, most)


def _summary(impact: Impact) -> Iterator[Line]:
    lessons = impact.lessons
    seen = sum(lesson.shown > 0 for lesson in lessons)
    shown = counted(sum(lesson.shown for lesson in lessons), "time")
    yield f"Shown to agents  {seen:,} of {counted(len(lessons), 'lesson')}, {shown}"
    yield f"Caught           {counted(sum(lesson.caught for lesson in lessons), 'change')}"
    yield f"Learned again    {counted(sum(lesson.repeated for lesson in lessons), 'time')}"
    if not impact.recording:
        yield "Counting is off: the config has 'impact = false' under [recall]."
    elif impact.since:
        yield styled(f"Shown and caught are counted in this clone, since {impact.since}.", "dim")
    else:
        yield "Nothing has been counted in this clone yet. 'gitkb agent install' lets an agent hear the lessons."


def _named(lesson: LessonImpact) -> list[str]:
    return [styled(f"  {lesson.id}  ", "dim"), shorten(lesson.text, 70)]


def _left_out(lessons: Sequence[LessonImpact], most: int | None) -> Iterator[Line]:
    if most and len(lessons) > most:
        yield styled(f"  and {len(lessons) - most:,} more, which --all lists", "dim")
