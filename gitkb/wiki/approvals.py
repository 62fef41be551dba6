"""How an operation asks its user. With nobody to ask, these are the answers."""

from collections.abc import Sequence


class Approvals:
    def __init__(self, *, yes: bool = False) -> None:
        self.yes = yes

    @property
    def can_answer(self) -> bool:
        return self.yes

    def proceed(self, question: str, details: Sequence[str] = ()) -> bool:
        """Asks about a step of what the user named, which goes ahead unless somebody objects."""
        return True

    def approve(self, question: str, details: Sequence[str] = ()) -> bool:
        return self.yes

    def choose(self, question: str, options: Sequence[str]) -> list[int]:
        """Gives the indexes of the options to act on."""
        return list(range(len(options))) if self.yes else []

    def exclude(self, question: str, options: Sequence[str]) -> list[int] | None:
        """Gives the indexes of the options to leave out. None is no answer, and changes nothing."""
        return [] if self.yes else None

    def text(self, question: str, default: str = "") -> str:
        return default
