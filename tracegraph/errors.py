"""The one error that callers are expected to catch."""


class TracegraphError(Exception):
    """Bad input, bad usage or an unreachable store. The message is one line that says what to do."""


class NotFound(TracegraphError):
    """No artifact has that name."""


def first_line(error: object) -> str:
    """The opening line of another library's message, to quote inside one of ours."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__).rstrip(".")
