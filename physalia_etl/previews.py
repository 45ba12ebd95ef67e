"""Previews: pictures at the size that stages read, so that one run decodes each file only once."""

import os
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from PIL import Image

from physalia_etl.pictures import open_picture

PREVIEW_SIDE = 224
# About 6,000 pictures. The rest are decoded again when they are needed.
MAX_KEPT_BYTES = 2_000_000_000


class _Shelf:
    """Pixels in a file without a name, so that memory stays flat and nothing outlives the run."""

    def __init__(self, descriptor: int, capacity: int) -> None:
        self._descriptor, self._capacity, self._used = descriptor, capacity, 0
        self._places: dict[Path, tuple[int, tuple[int, int]]] = {}
        self._lock = threading.Lock()

    def put(self, file: Path, preview: Image.Image) -> None:
        pixels = preview.tobytes()
        with self._lock, suppress(OSError):
            has_room = self._used + len(pixels) <= self._capacity
            if has_room and os.pwrite(self._descriptor, pixels, self._used) == len(pixels):
                self._places[file] = self._used, preview.size
                self._used += len(pixels)

    def get(self, file: Path) -> Image.Image | None:
        if file not in self._places:
            return None
        offset, (width, height) = self._places[file]
        pixels = os.pread(self._descriptor, 3 * width * height, offset)
        return Image.frombytes("RGB", (width, height), pixels)


_shelf: _Shelf | None = None


@contextmanager
def keeping_previews(folder: Path) -> Iterator[None]:
    """Meanwhile previews are kept, on the disk that holds `folder`. Files must not change."""
    global _shelf
    with ExitStack() as stack:
        with suppress(OSError):
            file = stack.enter_context(tempfile.TemporaryFile(dir=folder))
            _shelf = _Shelf(file.fileno(), min(MAX_KEPT_BYTES, shutil.disk_usage(folder).free // 8))
        try:
            yield
        finally:
            _shelf = None


def open_preview(file: Path | BinaryIO, kept_as: Path | None = None) -> Image.Image:
    """The same pixels whether they were kept or not. `kept_as` is the path that a stream will get.

    Raises `UnreadablePictureError` if the file is not a whole picture.
    """
    shelf, path = _shelf, file if isinstance(file, Path) else kept_as
    if shelf is None or path is None:
        return open_picture(file, PREVIEW_SIDE)
    if (preview := shelf.get(path)) is None:
        shelf.put(path, preview := open_picture(file, PREVIEW_SIDE))
    return preview
