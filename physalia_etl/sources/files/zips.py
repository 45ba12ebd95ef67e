"""Unpacking zip files for as long as an import reads them."""

import fcntl
import lzma
import os
import shutil
import tempfile
import zlib
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from physalia_etl.sources.fields import RecordError
from physalia_etl.tabular.grids import is_table_zip
from physalia_etl.words.phrases import say

MAX_ZIP_BYTES = 20_000_000_000
MAX_ZIP_ENTRIES = 200_000
MAX_DEPTH = 2
# Text packs to about a tenth, and photos not at all. A small zip may pack tighter.
MAX_EXPANSION = 200
_SMALL_BYTES = 200_000_000
_FREE_BYTES_KEPT = 500_000_000
_IS_ENCRYPTED = 0x1
_DAMAGE = (BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError, NotImplementedError)


class UnpackedZips(ExitStack):
    """Closing it removes what it unpacked. That lies in `parent`, or else in the system's folder.

    What a killed run left in `parent` is removed by `remove_abandoned`.
    """

    def __init__(self, parent: Path | None = None) -> None:
        super().__init__()
        self._parent = parent
        self._zips: dict[str, str] = {}

    def unpack(self, path: Path, depth: int = 1) -> Path:
        """The folder that now holds the zip's files. A zip in a zip has a `depth` of 2.

        Raises RecordError.
        """
        if depth > MAX_DEPTH:
            raise RecordError(say("zip.too_deep", limit=MAX_DEPTH))
        try:
            folder = self._root / str(len(self._zips)) / path.name
            self._zips[str(folder)] = self.as_packed(str(path))
            folder.mkdir(parents=True)
            with ZipFile(path) as archive:
                _check(archive, path.stat().st_size, shutil.disk_usage(folder).free)
                for entry in archive.infolist():
                    # Some Windows programs write their own separator.
                    entry.filename = entry.filename.replace("\\", "/")
                    # This drops `..` and a leading `/`, and writes a link as a plain file.
                    archive.extract(entry, folder)
        except RecordError:
            raise
        except _DAMAGE:
            raise RecordError(say("zip.damaged")) from None
        except OSError as error:
            raise RecordError(say("zip.closed", error=error)) from None
        return folder

    def as_packed(self, text: str) -> str:
        """A path or a message, with each unpacked file named by its place in its zip."""
        if self._zips and str(self._root) in text:
            for folder, path in self._zips.items():
                text = text.replace(folder, path)
        return text

    @cached_property
    def _root(self) -> Path:
        if self._parent:
            self._parent.mkdir(mode=0o700, exist_ok=True)
            self.callback(os.close, in_use := os.open(self._parent, os.O_RDONLY))
            fcntl.flock(in_use, fcntl.LOCK_SH)
        return Path(self.enter_context(tempfile.TemporaryDirectory(dir=self._parent)))


def is_packed_folder(path: Path) -> bool:
    """Whether it is a zip, whole or not, other than a workbook or a Darwin Core Archive."""
    if not path.name.lower().endswith(".zip") or path.is_dir():
        return False
    with suppress(OSError, RuntimeError, *_DAMAGE), ZipFile(path) as archive:
        return not is_table_zip(archive)
    return True


def remove_abandoned(parent: Path) -> None:
    """Remove what killed runs had unpacked, unless another run is reading a zip now."""
    if not parent.is_dir():
        return
    descriptor = os.open(parent, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        for folder in parent.iterdir():
            shutil.rmtree(folder, ignore_errors=True)
    except BlockingIOError:
        pass
    finally:
        os.close(descriptor)


def _check(archive: ZipFile, packed_bytes: int, free_bytes: int) -> None:
    """The library never writes more than an entry's stated size."""
    entries = archive.infolist()
    size = sum(entry.file_size for entry in entries)
    if not entries:
        raise RecordError(say("zip.empty"))
    if len(entries) > MAX_ZIP_ENTRIES:
        raise RecordError(say("zip.many_files", limit=MAX_ZIP_ENTRIES))
    if size > min(MAX_ZIP_BYTES, max(_SMALL_BYTES, MAX_EXPANSION * packed_bytes)):
        raise RecordError(say("zip.too_large", gb=MAX_ZIP_BYTES // 10**9, times=str(MAX_EXPANSION)))
    if any(entry.flag_bits & _IS_ENCRYPTED for entry in entries):
        raise RecordError(say("zip.password"))
    if size > free_bytes - _FREE_BYTES_KEPT:
        raise NoRoomError(say("zip.no_room", mb=round(size / 1e6)))


class NoRoomError(RecordError):
    """The same zip may be read another day."""
