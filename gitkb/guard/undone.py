"""Finds the lessons whose fix a change undoes, or that the files no longer hold."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from gitkb.guard.allowing import is_allowed
from gitkb.guard.changes import Diff, text_at
from gitkb.guard.index import KnownFix, fixes_sharing
from gitkb.guard.model import Catch
from gitkb.guard.renames import with_present_paths
from gitkb.guard.undoing import Change, Undo, is_undone_by
from gitkb.lessons.fixes.presence import CodeReader, code_reader, undone_at
from gitkb.lessons.fixes.record import Hunk
from gitkb.store.project import Project


def undone_by_change(project: Project, diff: Diff, extra: Sequence[KnownFix] = ()) -> Iterator[Catch]:
    """`extra` adds the fixes of lessons that HEAD does not reach."""
    change = Change(diff.patches)
    old_code = code_reader(lambda path: text_at(project.repo, diff.base, path))
    for recorded in [*fixes_sharing(project, {*change.adding, *change.removing}), *extra]:
        lesson, fix = with_present_paths(project, recorded)
        undos = change.undos_of(fix)
        if not is_undone_by(fix, undos):
            continue
        # Another file may have taken the code over, or may only hold a copy of it.
        undos = [undo for undo in undos if not undo.is_in_another_file or not _stands_in_own_file(undo.hunk, old_code)]
        if is_undone_by(fix, undos) and not any(is_allowed(project, lesson, _new_lines(undo)) for undo in undos):
            place = max(undos, key=lambda undo: (bool(undo.place.patch.new_path), undo.weight)).place
            yield Catch(lesson, place.patch.path, place.edit.line)


def undone_in_files(project: Project, fixes: Iterable[KnownFix], text_of: Callable[[str], str]) -> Iterator[Catch]:
    code = code_reader(text_of)
    for recorded in fixes:
        lesson, fix = with_present_paths(project, recorded)
        place = undone_at(fix, code)
        if place and not is_allowed(project, lesson, text_of(place[0])):
            yield Catch(lesson, *place)


def _stands_in_own_file(hunk: Hunk, code: CodeReader) -> bool:
    return set(hunk.added or (hunk.above, hunk.below)).issubset(code(hunk))


def _new_lines(undo: Undo) -> str:
    """A comment is no part of an edit, so this gives all that the change adds to the file."""
    return "\n".join(line for section in undo.place.patch.sections for line in section.lines if line[0] == "+")
