"""The one kind of error that users are meant to see."""


class GitkbError(Exception):
    """A refusal or a failure: the message names the cause, and the hint says what to do about it."""

    def __init__(self, message: str, hint: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
