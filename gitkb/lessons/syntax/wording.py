"""Checks a lesson that somebody typed, before it is written anywhere."""

from gitkb.errors import GitkbError
from gitkb.lessons.syntax.tags import MAX_LESSON_LENGTH
from gitkb.store.config import TYPES, Config
from gitkb.text.keys import lesson_key
from gitkb.text.plain import one_line
from gitkb.text.secrets import find_secret


def checked_type(kind: str) -> str:
    if kind.strip().lower() not in TYPES:
        raise GitkbError(f"'{kind}' is not a type; the types are: {', '.join(TYPES)}")
    return kind.strip().lower()


def checked_text(text: str) -> str:
    text = one_line(text)
    if len(text) > MAX_LESSON_LENGTH:
        raise GitkbError(f"the lesson is over the limit of {MAX_LESSON_LENGTH:,} characters", "shorten or split it")
    if not lesson_key(text):
        raise GitkbError("the lesson has no text", hint="say what you learned, in a sentence")
    refuse_secret(text, "the lesson")
    return text


def refuse_secret(text: str, what: str) -> None:
    secret = find_secret(text)
    if secret:
        raise GitkbError(f"{what} holds a secret ({secret.kind})", hint="nothing was written; take it out first")


def refuse_unknown_category(category: str | None, config: Config) -> None:
    if category is not None and category not in config.categories:
        raise GitkbError(f"'{category}' is not a category", hint=f"the categories are: {', '.join(config.categories)}")
