"""The photo folder: files named by the hash of their bytes.

While a picture is first decoded, an empty "decoding file" names it. One that stays shows that a run
crashed there. That picture is then decoded in a process of its own, and for a few days so are all
others.
"""

import hashlib
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from physalia_etl.errors import OutageError
from physalia_etl.signals import cleaning_up_before_stop
from physalia_etl.store.disk import sync
from physalia_etl.words.phrases import say

if TYPE_CHECKING:
    from physalia_etl.duplicates.reposts.fingerprints import Fingerprint
    from physalia_etl.videos import Frame

DRAFT_PREFIX = "partial-"
_DECODING_PREFIX = "decoding-"
# Long enough for the next nights to meet any other such picture of the run that died.
_APART_SECONDS = 3 * 86_400
# Requests that wait together share one flush of the disk.
_SYNC_THREADS = 16


@dataclass(frozen=True, slots=True)
class Photo:
    """It has no `fingerprint` if it was known, and so was not decoded again."""

    sha256: str
    size_bytes: int
    fingerprint: "Fingerprint | None"
    video_sha256: str | None = None
    video_ms: int | None = None

    def of(self, frame: "Frame") -> "Photo":
        """This photo as a frame of its video."""
        return replace(self, video_sha256=frame.video_sha256, video_ms=frame.video_ms)


@dataclass(frozen=True)
class PhotoFolder:
    root: Path

    def path(self, sha256: str) -> Path:
        return self.root.joinpath(sha256[:2], sha256)

    def is_lost(self, sha256: str, size_bytes: int) -> bool:
        with suppress(OSError):
            return self.path(sha256).stat().st_size != size_bytes
        return True

    def save(self, content: bytes) -> Photo:
        """Keep a picture, or raise `UnreadablePictureError` if it does not decode."""
        with self.saving() as save:
            return save(content)

    @contextmanager
    def saving(self, known: Collection[str] = ()) -> Iterator[Callable[[bytes], Photo]]:
        """A `save` for many pictures and threads. At the end, all are safe from a power cut.

        The caller holds the `collect` lock, so a decoding file that exists is a crashed run's.
        """
        folders: set[Path] = set()
        decoding: set[Path] = set()

        def save(content: bytes) -> Photo:
            path = self.path(hashlib.sha256(content).hexdigest())
            with self._naming_faults():
                fingerprint = (
                    None
                    if path.name in known
                    else self._decode(content, path, decodes_apart, decoding)
                )
                self._decoding_file(path).unlink(missing_ok=True)
                if not (is_there := path.exists() and path.read_bytes() == content):
                    _write(content, Path(drafts, str(threading.get_ident())), path)
            if fingerprint or not is_there:
                folders.update(path.parents[:3])
            return Photo(path.name, len(content), fingerprint)

        with self._naming_faults():
            self.root.mkdir(mode=0o700, exist_ok=True)
            crashes = self.root.glob(f"{_DECODING_PREFIX}*")
            decodes_apart = any(
                time.time() - file.stat().st_mtime < _APART_SECONDS for file in crashes
            )
            with (
                cleaning_up_before_stop(),
                tempfile.TemporaryDirectory(dir=self.root, prefix=DRAFT_PREFIX) as drafts,
            ):
                try:
                    yield save
                except (KeyboardInterrupt, OutageError):
                    for file in list(decoding):
                        file.unlink(missing_ok=True)
                    raise
            with ThreadPoolExecutor(_SYNC_THREADS) as pool:
                list(pool.map(sync, folders))

    def _decode(
        self, content: bytes, path: Path, decodes_apart: bool, decoding: set[Path]
    ) -> "Fingerprint":
        """`decoding` gains the decoding files that go again if the run is stopped."""
        # Commands that only query should not wait for the image libraries.
        from physalia_etl.decoder_process import DecoderCrashError
        from physalia_etl.pictures import UnreadablePictureError
        from physalia_etl.store.pictures.decoding import decode, decode_apart

        file = self._decoding_file(path)
        if not (is_suspect := file.exists()):
            decoding.add(file)
            file.touch()
        try:
            return decode_apart(content) if decodes_apart or is_suspect else decode(content)
        except DecoderCrashError:
            decoding.discard(file)
            raise
        except UnreadablePictureError:
            file.unlink(missing_ok=True)
            raise

    def _decoding_file(self, path: Path) -> Path:
        return self.root / f"{_DECODING_PREFIX}{path.name}"

    @contextmanager
    def _naming_faults(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise OutageError(say("picture.not_saved", folder=self.root, error=error)) from error


def _write(content: bytes, draft: Path, path: Path) -> None:
    draft.write_bytes(content)
    sync(draft)
    path.parent.mkdir(exist_ok=True)
    draft.replace(path)
