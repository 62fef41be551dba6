"""The failure of one source, which a batch survives."""

from gitkb.errors import GitkbError


class SourceError(GitkbError):
    """A page, feed or file could not be fetched or understood."""

    def __init__(self, message: str, hint: str | None = None, *, status: int | None = None) -> None:
        super().__init__(message, hint)
        self.status = status

    @property
    def explained(self) -> str:
        return f"{self.message}; {self.hint}" if self.hint else self.message
