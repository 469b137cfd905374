"""What can go wrong. Each message is written for the caller: it names the cause and the fix."""

import errno

_EXHAUSTED = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EMFILE, errno.ENFILE, errno.ENOMEM)


class HedgemeterError(Exception):
    """A failure that the caller is told about, as opposed to a bug. `row` counts from 1."""

    def __init__(self, message: str, field: str | None = None, row: int | None = None) -> None:
        super().__init__(message)
        self.field = field
        self.row = row


class InvalidInput(HedgemeterError, ValueError):
    """The input cannot be used as it is."""


class TooLarge(InvalidInput):
    """The input has more bytes than a stated limit allows."""


class UnsupportedFormat(InvalidInput):
    """The input is of a media type or encoding that is not read."""


class NotFound(HedgemeterError):
    """There is no such record."""


class Conflict(HedgemeterError):
    """The request does not fit the present state of a record."""


class Unavailable(HedgemeterError):
    """The store or another service is down, slow or full. The request is safe to repeat."""


class Misconfigured(HedgemeterError):
    """The operator's settings are missing or wrong."""


def is_exhaustion(error: BaseException) -> bool:
    """Whether the machine has run out of disk space, memory or open files."""
    return isinstance(error, MemoryError) or (
        isinstance(error, OSError) and error.errno in _EXHAUSTED
    )
