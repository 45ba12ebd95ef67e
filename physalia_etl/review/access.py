"""The token that opens the review page, and the link that carries it."""

import re
import secrets

from physalia_etl.errors import UserError
from physalia_etl.settings import Settings
from physalia_etl.store.secret_files import keep_first

LOOPBACK = "127.0.0.1"
TOKEN_FILE = "review_token"


def token(settings: Settings) -> str:
    """The data home's token, made on first use. It lasts until its file is deleted."""
    file = settings.home / TOKEN_FILE
    try:
        found = keep_first(file, secrets.token_urlsafe(32)).read_bytes().strip()
    except OSError as error:
        raise UserError(f"Cannot use {file}: {error.strerror}. Mend its permissions.") from None
    if not re.fullmatch(rb"[\w-]{32,}", found):
        raise UserError(f"{file} does not hold a token. Delete it, and a new one will be made.")
    return found.decode()


def link(settings: Settings, host: str = LOOPBACK, port: int | None = None) -> str:
    host = f"[{host}]" if ":" in host else host
    return f"http://{host}:{port or settings.review_port}/?token={token(settings)}"
