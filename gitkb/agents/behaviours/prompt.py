"""Tells the lessons that fit a person's prompt, and those of the files that it names."""

import os
import re
from collections.abc import Iterable, Iterator

from gitkb.agents.behaviours.recalling import CONSIDERED_PER_FILE, MAX_FILES, remind
from gitkb.agents.deadline import closeness_in_time
from gitkb.agents.events import Prompt
from gitkb.agents.turn import Turn
from gitkb.recall.code.anchors import anchored_to
from gitkb.recall.index import Index
from gitkb.recall.model import Found
from gitkb.recall.words.relevance import fitting
from gitkb.recall.words.tasks import fitting_task
from gitkb.store.fulltext.index import MAX_QUERY_CHARACTERS


def on_prompt(turn: Turn, prompt: Prompt) -> Iterator[str]:
    text = prompt.text
    if "://" in text:
        from gitkb.wiki.inbox import note_urls

        note_urls(turn.project, text)
    # A file given with @ is read with no tool, and so with no event of its own.
    paths = turn.paths(_files_named(text[:MAX_QUERY_CHARACTERS], {turn.cwd, str(turn.project.root)}))
    closeness = closeness_in_time(turn.project, text)

    def find(index: Index) -> list[Found]:
        return [*fitting_task(index, text, closeness), *anchored_to(index, paths, CONSIDERED_PER_FILE)]

    yield remind(turn, find, in_libraries=lambda index: fitting(index, text))


def _files_named(prompt: str, folders: Iterable[str]) -> list[str]:
    """A name may be followed by a line number, or by Japanese with no space between."""
    words = [*re.findall(r"[\w./-]+", prompt, re.ASCII), *re.findall(r"""[^\s@`'"(),;:#?!]+""", prompt)]
    names = dict.fromkeys(word.rstrip(".") for word in words)
    likely = [name for name in names if "." in name or f"@{name}" in prompt]
    files = (os.path.join(folder, name) for name in likely for folder in folders)
    return list(filter(os.path.isfile, files))[:MAX_FILES]
