"""What an exploration teaches: the user's feedback, and its lag table."""

from collections import defaultdict
from dataclasses import dataclass

from gitkb.errors import GitkbError
from gitkb.explore.books.bookkeeping import open_ledger
from gitkb.explore.books.lessons_branch import BRANCH, Entry, commit_lesson, read_entries, writing_lessons
from gitkb.explore.workspace.exploration import Exploration
from gitkb.explore.workspace.state import Theme
from gitkb.lessons.model import Mention
from gitkb.lessons.state.catalog import discards
from gitkb.store.clusters import cluster
from gitkb.text.keys import lesson_key
from gitkb.text.opposites import contradicts
from gitkb.text.plain import counted, one_line
from gitkb.text.secrets import find_secret, redact

MAX_FEEDBACK = 2000
MAX_THEME = 100


@dataclass(frozen=True)
class Feedback:
    commit: str | None
    branch: str
    theme: Theme | None
    themes: list[Theme]


def give_feedback(exploration: Exploration, text: str | None, theme: str = "") -> Feedback:
    """Commits the feedback at once, and gives the lag table. With no text it gives the table alone."""
    commit = None if text is None else _commit_feedback(exploration, one_line(text), one_line(theme))
    entries = [entry for entry in kept_entries(exploration) if entry.lesson.type == "pattern"]
    themes = lag_table(exploration, entries)
    with open_ledger(exploration) as ledger:
        ledger.state.themes = themes
    said = next((entry.lesson.text for entry in entries if entry.commit == commit), None)
    return Feedback(commit, BRANCH, next((each for each in themes if said in each.wordings), None), themes)


def check_feedback(text: str) -> None:
    if not lesson_key(text) or len(text) > MAX_FEEDBACK:
        raise GitkbError(f"feedback takes 1 to {MAX_FEEDBACK:,} characters", hint="give one rule at a time")
    secret = find_secret(text)
    if secret:
        raise GitkbError(f"the feedback holds a secret ({secret.kind})", hint="say it without; it would be committed")


def _commit_feedback(exploration: Exploration, text: str, theme: str) -> str:
    check_feedback(text)
    if len(theme) > MAX_THEME:
        raise GitkbError(f"a theme takes up to {MAX_THEME} characters")
    subject = exploration.project.config.subject("explore-feedback", "Record feedback on {name}", name=exploration.name)
    lesson = Mention("", "pattern", text, spec=exploration.name, role="Reviewer")
    facts = {"Iteration": exploration.read_state().iteration, "Theme": redact(theme)}
    with writing_lessons(exploration.repo):
        return commit_lesson(exploration.repo, subject, lesson, facts)


def kept_entries(exploration: Exploration) -> list[Entry]:
    """Lists the branch's lessons, from every exploration, without those that `gitkb discard` retired."""
    entries = read_entries(exploration.repo)
    retired = discards(exploration.project) if entries else {}
    return [entry for entry in entries if entry.lesson.id not in retired]


def lag_table(exploration: Exploration, entries: list[Entry]) -> list[Theme]:
    """Puts the most often raised first.

    Feedback joins the theme that was named for it, else the one that it resembles.
    """
    entries = [entry for entry in entries if entry.lesson.type == "pattern"]
    named = {entry.lesson.text: entry.facts["Theme"] for entry in entries if "Theme" in entry.facts}
    texts = list(dict.fromkeys(entry.lesson.text for entry in entries))
    labels = {text: theme.lower() for text, theme in named.items()}
    theme_of = {text: text for text in texts}
    groups = cluster(texts, labels) if len(texts) > 1 else []
    for group in groups:
        first = min(group, key=lambda text: (text not in named, texts.index(text)))
        theme_of |= {text: named.get(first, first) for text in group if not contradicts(first, text)}
    members = defaultdict(list)
    for entry in entries:
        members[named.get(entry.lesson.text, theme_of[entry.lesson.text]).lower()].append(entry)
    rows = (_row(group, exploration.settings.promote_after) for group in members.values())
    return sorted(rows, key=lambda row: -row.times)


def _row(entries: list[Entry], promote_after: int) -> Theme:
    first, last, times = entries[0], entries[-1], len(entries)
    name = next((entry.facts["Theme"] for entry in entries if "Theme" in entry.facts), first.lesson.text)
    written = [entry.facts.get("Iteration", "") for entry in (first, last)]
    start, end = [int(number) if number.isdecimal() else 0 for number in written]
    explorations = len({entry.lesson.spec for entry in entries})
    if explorations > 1:
        lag = counted(explorations, "exploration")
    elif start != end:
        lag = counted(abs(end - start), "iteration")
    else:
        lag = "same turn" if times == 1 else "same iteration"
    promote = times >= promote_after
    rating = "best" if times == 1 else "room to improve"
    if promote:
        rating = "consider promoting to a core constraint"
    wordings = list(dict.fromkeys(entry.lesson.text for entry in entries))
    return Theme(name, wordings, times, first.commit, lag, rating, promote)
