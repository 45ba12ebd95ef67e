"""Opening a file that may be compressed."""

import gzip
import lzma
import zlib
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from physalia_etl.sources.fields import RecordError
from physalia_etl.words.phrases import say

MAX_FILE_BYTES = 20_000_000_000
MAX_UNPACKED_BYTES = 200_000_000

_XZ, _GZIP = b"\xfd7zXZ\0", b"\x1f\x8b"


def open_unpacked(path: Path) -> BinaryIO:
    """A file's bytes, unpacked if they are xz or gzip. Raises RecordError."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise RecordError(say("file.too_large", gb=MAX_FILE_BYTES // 10**9))
        file = path.open("rb")
        head = file.peek(len(_XZ))
    except OSError as error:
        raise RecordError(say("file.closed", error=error)) from None
    if not head.startswith((_XZ, _GZIP)):
        return file
    try:
        with file, lzma.open(file) if head.startswith(_XZ) else gzip.open(file) as packed:
            data = packed.read(MAX_UNPACKED_BYTES + 1)
    except (lzma.LZMAError, zlib.error, EOFError, OSError):
        raise RecordError(say("file.damaged")) from None
    if len(data) > MAX_UNPACKED_BYTES:
        raise RecordError(say("file.large_unpacked", mb=str(MAX_UNPACKED_BYTES // 10**6)))
    return BytesIO(data)
