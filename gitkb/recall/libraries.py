"""Recalls the flushed lessons of other repositories. A repository that names no library never imports this."""

from collections.abc import Callable, Iterator, Sequence

from gitkb.lessons.state.catalog import discards, pages_holding
from gitkb.recall.doubts.labels import with_doubts
from gitkb.recall.index import Index
from gitkb.recall.model import Found
from gitkb.recall.opening import open_index
from gitkb.recall.selection import each_once
from gitkb.recall.words.passages import best_passage
from gitkb.store.libraries import Library, from_libraries
from gitkb.store.project import Project

_BELOW_OURS = 0.5  # The best of a library scores this share of the least of ours.


def library_hits(project: Project, find: Callable[[Index], list[Found]], ours: Sequence[Found] = ()) -> list[Found]:
    """Gives what `find` finds in each library, the best first and all below `ours`, without the lessons we have too."""

    def read(library: Library) -> Iterator[Found]:
        index = open_index(library)
        flushed = [found for found in find(index) if found.entry.path]
        for found in with_doubts(index, flushed):
            entry = found.entry._replace(key=f"{library.root} {found.entry.key}", anchors=(), repository=library.name)
            yield found._replace(entry=entry, passage=best_passage(index.body(found.entry.key), found.words))

    found = sorted(from_libraries(project, read), key=lambda each: -each.score)
    ids = {id_ for each in found for id_ in each.entry.lessons}
    known = {*pages_holding(project, ids), *discards(project), *(id_ for each in ours for id_ in each.entry.ids)}
    new = [each for each in each_once(found) if not known.issuperset(each.entry.ids)]
    if not new or not new[0].score:
        return new
    scale = _BELOW_OURS * min((each.score for each in ours), default=new[0].score) / new[0].score
    return [each._replace(score=each.score * scale) for each in new]
