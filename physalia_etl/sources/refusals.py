"""The ways in which a live source fails. No message holds a cookie or any part of a reply."""

from physalia_etl.errors import UserError

MAX_RETRY_AFTER_S = 7 * 24 * 3600


class SourceError(UserError):
    """A request failed."""


class UnreachableError(SourceError):
    """No reply came, so nothing that was asked for is to blame."""


class ChangedReplyError(SourceError):
    """The reply is not what the source used to give."""


class LoginError(SourceError):
    """The login is lost or challenged. Only the user can mend that."""


class ThrottledError(SourceError):
    """The source asks for a pause, of at least `retry_after_s` seconds."""

    def __init__(self, message: str, retry_after: str = "") -> None:
        super().__init__(message)
        seconds = float(retry_after) if retry_after.isdecimal() else 0
        self.retry_after_s = min(seconds, MAX_RETRY_AFTER_S)
