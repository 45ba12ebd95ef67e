"""Generated secrets, each in a file that only its owner can read."""

import tempfile
from contextlib import suppress
from pathlib import Path

from physalia_etl.store.disk import sync


def keep_first(file: Path, secret: str) -> Path:
    """Write the file unless it exists. Of processes that start together, the first one wins."""
    if not file.exists():
        with tempfile.NamedTemporaryFile("w", dir=file.parent) as draft:
            print(secret, file=draft, flush=True)
            sync(Path(draft.name))
            with suppress(FileExistsError):
                file.hardlink_to(draft.name)
    return file
