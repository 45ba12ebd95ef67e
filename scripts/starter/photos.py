"""The labelled photos, made alike in size so that a head cannot tell their source by it."""

import csv
import hashlib
import io
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image, ImageOps

from physalia_etl.pictures import open_picture

COMMON_SIDE = 224


@dataclass(frozen=True)
class Photo:
    file: Path
    key: str
    kind: str
    repository: str

    @property
    def is_animal(self) -> bool:
        return self.kind == "physalia"

    def open(self) -> Image.Image:
        return open_picture(self.file, COMMON_SIDE)

    def changed(self, picture: Image.Image, folder: Path) -> "Photo":
        """A picture made from this photo, saved in `folder`."""
        stream = io.BytesIO()
        picture.save(stream, "JPEG", quality=85)
        key = hashlib.sha256(stream.getvalue()).hexdigest()
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{key}.jpg").write_bytes(stream.getvalue())
        return replace(self, file=folder / f"{key}.jpg", key=key)


def read_photos(folder: Path, scratch: Path) -> list[Photo]:
    """`folder` has a manifest.csv with the columns `file`, `class` and `repo`."""
    with (folder / "manifest.csv").open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    photos = [Photo(folder / row["file"], "", row["class"], row["repo"]) for row in rows]
    return [p.changed(ImageOps.cover(p.open(), (COMMON_SIDE,) * 2), scratch) for p in photos]
