"""Decoding pictures, whatever their file is called."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from PIL import Image, ImageOps, UnidentifiedImageError
from PIL.ExifTags import IFD
from pillow_heif import register_heif_opener

from physalia_etl.errors import UserError
from physalia_etl.words.phrases import say

MAX_PICTURE_BYTES = 50_000_000
MAX_PICTURE_PIXELS = 120_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF")
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, struct.error)

register_heif_opener()
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


class UnreadablePictureError(UserError):
    """The bytes are not a whole picture, or the picture is past the limits."""


def read_picture(file: Path) -> bytes:
    """The bytes of a user's file, unless there are too many."""
    try:
        if file.stat().st_size <= MAX_PICTURE_BYTES:
            return file.read_bytes()
    except OSError as error:
        raise UnreadablePictureError(say("picture.closed", error=error)) from error
    raise UnreadablePictureError(say("picture.too_large", limit=MAX_PICTURE_BYTES))


def open_picture(file: Path | BinaryIO, min_side: int) -> Image.Image:
    """Decode a picture upright and in RGB, no larger than it must be to keep `min_side` pixels.

    It has no metadata, so no copy that is saved from it can tell who took it, or where.
    """
    with _opened(file) as picture:
        picture.draft("RGB", (min_side, min_side))
        upright = _in_rgb(_upright(picture))
    upright.info.clear()
    return upright.reduce(max(1, min(upright.size) // min_side))


def read_exif(file: Path) -> dict[IFD, dict[int, Any]]:
    """The tags on the shot and on its position. Damaged ones are left out."""
    tags: dict[IFD, dict[int, Any]] = {IFD.Exif: {}, IFD.GPSInfo: {}}
    with _opened(file) as picture:
        for group in tags:
            with suppress(*_DAMAGE, OverflowError):
                tags[group] = picture.getexif().get_ifd(group)
    return tags


@contextmanager
def _opened(file: Path | BinaryIO) -> Iterator[Image.Image]:
    try:
        with Image.open(file, formats=FORMATS) as picture:
            if picture.width * picture.height > MAX_PICTURE_PIXELS:
                raise Image.DecompressionBombError
            yield picture
    except Image.DecompressionBombError:
        raise UnreadablePictureError(say("picture.many_pixels", limit=MAX_PICTURE_PIXELS)) from None
    except UnidentifiedImageError:
        raise UnreadablePictureError(say("picture.unknown")) from None
    except FileNotFoundError:
        raise UnreadablePictureError(say("picture.gone", file=file)) from None
    except _DAMAGE as error:
        raise UnreadablePictureError(say("picture.damaged")) from error


def _upright(picture: Image.Image) -> Image.Image:
    picture.load()
    picture.getexif()
    # Pillow would write the EXIF anew, and fail on any tag that a phone gave the wrong type.
    picture.info.pop("exif", None)
    return ImageOps.exif_transpose(picture)


def _in_rgb(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I;16"):
        picture = picture.point(lambda tone: tone / 256)
    if picture.has_transparency_data:
        paper = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(paper, picture.convert("RGBA"))
    return picture if picture.mode == "RGB" else picture.convert("RGB")


PREVIEW_SIDE = 224


def open_preview(file: Path | BinaryIO) -> Image.Image:
    """Raises `UnreadablePictureError` if the file is not a whole picture."""
    return open_picture(file, PREVIEW_SIDE)
