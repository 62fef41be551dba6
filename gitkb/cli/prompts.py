"""Questions for a person at a terminal. Ask only when `Output.interactive`; Ctrl-C raises KeyboardInterrupt."""

from collections.abc import Callable, Sequence
from typing import Any

from gitkb.errors import GitkbError
from gitkb.text.plain import one_line


def select(question: str, choices: Sequence[str], default: str | None = None) -> str:
    import questionary

    return str(_answer(questionary.select(one_line(question), _choices(choices), default=default)))


def checkboxes(question: str, choices: Sequence[str]) -> list[str]:
    import questionary

    return list(_answer(questionary.checkbox(one_line(question), _choices(choices))))


def confirm(question: str, *, default: bool = False) -> bool:
    import questionary

    return bool(_answer(questionary.confirm(one_line(question), default=default)))


def text(question: str, default: str = "") -> str:
    import questionary

    return str(_answer(questionary.text(one_line(question), default=default))).strip()


def checked_text(question: str, check: Callable[[str], object], default: str = "") -> str:
    """Shows the message of any `GitkbError` that `check` raises, and lets the answer be mended."""
    import questionary

    def validate(answer: str) -> bool | str:
        try:
            check(answer.strip())
        except GitkbError as error:
            return one_line(error.message)
        return True

    asked = questionary.text(one_line(question), default=default, validate=validate, validate_while_typing=False)
    return str(_answer(asked)).strip()


def _choices(choices: Sequence[str]) -> list[Any]:
    import questionary

    return [questionary.Choice(one_line(choice), value=choice) for choice in choices]


def _answer(question: Any) -> Any:
    try:
        return question.unsafe_ask()
    except EOFError:
        raise KeyboardInterrupt from None
