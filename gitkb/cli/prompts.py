"""Questions for a person at a terminal. Ask only when `Output.interactive`; Ctrl-C raises KeyboardInterrupt."""

from collections.abc import Sequence
from typing import Any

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


def _choices(choices: Sequence[str]) -> list[Any]:
    import questionary

    return [questionary.Choice(one_line(choice), value=choice) for choice in choices]


def _answer(question: Any) -> Any:
    try:
        return question.unsafe_ask()
    except EOFError:
        raise KeyboardInterrupt from None
