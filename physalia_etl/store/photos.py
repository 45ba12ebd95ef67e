"""The photo folder: files named by the hash of their bytes."""

import hashlib
import io
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from physalia_etl.errors import OutageError


@dataclass(frozen=True, slots=True)
class Photo:
    sha256: str
    size_bytes: int


@dataclass(frozen=True)
class PhotoFolder:
    root: Path

    def path(self, sha256: str) -> Path:
        return self.root / sha256[:2] / sha256

    def save(self, content: bytes) -> Photo:
        """Keep a picture, or raise `UnreadablePictureError` if it does not decode."""
        # Commands that only query should not wait for the image libraries.
        from physalia_etl.previews import open_preview

        photo = Photo(hashlib.sha256(content).hexdigest(), len(content))
        path = self.path(photo.sha256)
        if path.exists() and path.stat().st_size == photo.size_bytes:
            return photo
        open_preview(io.BytesIO(content), kept_as=path)
        try:
            self.root.mkdir(mode=0o700, exist_ok=True)
            path.parent.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.root, prefix="partial-") as folder:
                draft = Path(folder, path.name)
                with draft.open("wb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(path)
        except OSError as error:
            raise OutageError(
                f"Cannot save pictures in {self.root}: {error.strerror}. "
                "Free some space or mend its permissions, then run again."
            ) from error
        return photo
