"""Brings an agent's exported rule files in step with the lessons. It commits nothing."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from gitkb.agents.rules.choosing import batches, choose_rules
from gitkb.agents.rules.writing import is_as_written, rule_file, rules_that_fit
from gitkb.agents.setup import files
from gitkb.store.config import RULE_PREFIXES
from gitkb.store.files import numbered
from gitkb.store.project import Project
from gitkb.text.plain import decode
from gitkb.text.tokens import slug

_SUFFIXES = {"claude": ".md", "cursor": ".mdc", "copilot": ".instructions.md"}


@dataclass(frozen=True)
class Exported:
    files: list[str]  # Every file that holds exported lessons, whether it changed or not.
    written: list[str]
    removed: list[str]
    kept: list[str]  # Somebody's own, or edited since, under a name like ours.
    lessons: int
    doubted: int  # These three count the lessons that were left out.
    without_files: int
    without_room: int


def export_rules(project: Project, agent: str) -> Exported:
    if project.repo.is_shallow or project.repo.is_partial:
        project.reporter.warn("this clone lacks some history, so a full one may export other lessons")
    ours, theirs = _existing(project, agent)
    choice = choose_rules(project)
    texts: dict[str, str] = {}
    exported = 0
    for folder, batch in batches(choice.rules):
        rules = rules_that_fit(agent, folder, batch)
        if rules:
            texts[_free_path(agent, folder, taken=[*theirs, *texts])] = rule_file(agent, folder, rules)
            exported += len(rules)
    changed = {path: text for path, text in texts.items() if ours.get(path) != text}
    removed = sorted(ours.keys() - texts.keys())
    files.write(project, {**changed, **dict.fromkeys(removed)})
    return Exported(
        files=sorted(texts),
        written=sorted(changed),
        removed=removed,
        kept=theirs,
        lessons=exported,
        doubted=choice.doubted,
        without_files=choice.without_files,
        without_room=len(choice.rules) - exported,
    )


def _existing(project: Project, agent: str) -> tuple[dict[str, str], list[str]]:
    """Gives the texts of the files that are as an export wrote them, and the paths of the others."""
    ours = {}
    theirs = []
    for path in _named_like_ours(project, agent):
        file = project.root / path
        is_plain = file.is_file() and not file.is_symlink() and file.stat().st_size <= files.MAX_FILE_BYTES
        text = decode(file.read_bytes()) if is_plain else ""
        if is_as_written(text):
            ours[path] = text
        else:
            theirs.append(path)
    return ours, theirs


def _named_like_ours(project: Project, agent: str) -> Iterator[str]:
    folder, _, prefix = RULE_PREFIXES[agent].rpartition("/")
    for file in sorted(project.path(folder).glob("*")):
        if file.name.lower().startswith(prefix) and file.name.lower().endswith(_SUFFIXES[agent]):
            yield f"{folder}/{file.name}"


def _free_path(agent: str, folder: str, taken: Collection[str]) -> str:
    stem = RULE_PREFIXES[agent] + (slug(folder.replace("/", " ")) or "lessons")
    paths = (name + _SUFFIXES[agent] for name in numbered(stem))
    lowered = {path.lower() for path in taken}
    return next(path for path in paths if path not in lowered)
