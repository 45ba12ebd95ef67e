"""The token that opens the review page, and the link that carries it."""

import contextlib
import re
import secrets
import tempfile
from pathlib import Path

from physalia_etl.errors import UserError
from physalia_etl.settings import Settings

LOOPBACK = "127.0.0.1"
TOKEN_FILE = "review_token"


def token(settings: Settings) -> str:
    """The data home's token, made on first use. It lasts until its file is deleted."""
    file = settings.home / TOKEN_FILE
    try:
        if not file.exists():
            _create(file)
        found = file.read_bytes().strip()
    except OSError as error:
        raise UserError(f"Cannot use {file}: {error.strerror}. Mend its permissions.") from None
    if not re.fullmatch(rb"[\w-]{32,}", found):
        raise UserError(f"{file} does not hold a token. Delete it, and a new one will be made.")
    return found.decode()


def link(settings: Settings, host: str = LOOPBACK, port: int | None = None) -> str:
    host = f"[{host}]" if ":" in host else host
    return f"http://{host}:{port or settings.review_port}/?token={token(settings)}"


def _create(file: Path) -> None:
    # Airflow and the page start together. Linking a whole file lets only one of them make it.
    with tempfile.NamedTemporaryFile("w", dir=file.parent) as draft:
        print(secrets.token_urlsafe(32), file=draft, flush=True)
        with contextlib.suppress(FileExistsError):
            file.hardlink_to(draft.name)
