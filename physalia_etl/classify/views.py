"""Preparing a picture for the networks."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from physalia_etl.classify.features import Vector
from physalia_etl.classify.manifest import PictureEncoderSpec
from physalia_etl.classify.spot import Box, find_spot, stands_alone
from physalia_etl.pictures import open_picture
from physalia_etl.previews import PREVIEW_SIDE, open_preview

VIEW_SIDE = PREVIEW_SIDE
# A smaller crop is a blur, in which anything blue looks like the animal.
MIN_SPOT_PIXELS = 64


@dataclass
class Views:
    """A picture's file, decoded when a network first needs it and then shared among them.

    In Python 3.11 `cached_property` has one lock for all pictures, so threads would take turns.
    """

    file: Path
    _whole: Image.Image | None = None
    _aspect: float = 1
    _spots: list[Image.Image | None] = field(default_factory=list)

    @property
    def whole(self) -> Image.Image:
        if self._whole is None:
            picture = open_preview(self.file)
            self._whole = picture.resize((VIEW_SIDE, VIEW_SIDE), Image.Resampling.BICUBIC)
            self._aspect = picture.width / picture.height
        return self._whole

    @property
    def spot(self) -> Image.Image | None:
        """A close view of a small thing that has the animal's colours, if there is one."""
        if not self._spots:
            box = find_spot(self.whole, self._aspect)
            self._spots.append(box and _crop(self.file, box))
        return self._spots[0]


def _crop(file: Path, box: Box) -> Image.Image | None:
    left, top, right, bottom = box
    picture = open_picture(file, round(VIEW_SIDE / max(right - left, bottom - top)))
    width, height = picture.size
    pixels = (left * width, top * height, right * width, bottom * height)
    if pixels[2] - pixels[0] < MIN_SPOT_PIXELS:
        return None
    crop = picture.resize((VIEW_SIDE, VIEW_SIDE), Image.Resampling.BICUBIC, pixels)
    return crop if stands_alone(crop) else None


def pixel_values(view: Image.Image, spec: PictureEncoderSpec) -> Vector:
    """The network's input, channels first."""
    square = np.asarray(view.resize((spec.side, spec.side), Image.Resampling.BICUBIC))
    mean, std = (np.array(part, np.float32)[:, None, None] for part in (spec.mean, spec.std))
    planes = square.transpose(2, 0, 1).astype(np.float32, order="C")
    return np.asarray((planes / 255 - mean) / std, np.float32)
