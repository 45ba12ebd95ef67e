"""Preparing a picture for the networks."""

from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from physalia_etl.classify.features import Vector
from physalia_etl.classify.manifest import PictureEncoderSpec
from physalia_etl.classify.spot import find_spot, stands_alone
from physalia_etl.pictures import open_picture
from physalia_etl.previews import PREVIEW_SIDE, open_preview

VIEW_SIDE = PREVIEW_SIDE
# A smaller crop is a blur, in which anything blue looks like the animal.
MIN_SPOT_PIXELS = 64


class Views:
    """A picture's file, decoded when a network first needs it and then shared among them."""

    def __init__(self, file: Path) -> None:
        self.file = file

    @cached_property
    def _decoded(self) -> tuple[Image.Image, float]:
        picture = open_preview(self.file)
        square = picture.resize((VIEW_SIDE, VIEW_SIDE), Image.Resampling.BICUBIC)
        return square, picture.width / picture.height

    @property
    def whole(self) -> Image.Image:
        return self._decoded[0]

    @cached_property
    def spot(self) -> Image.Image | None:
        """A close view of a small thing that has the animal's colours, if there is one."""
        box = find_spot(*self._decoded)
        if box is None:
            return None
        left, top, right, bottom = box
        picture = open_picture(self.file, round(VIEW_SIDE / max(right - left, bottom - top)))
        width, height = picture.size
        pixels = (left * width, top * height, right * width, bottom * height)
        if pixels[2] - pixels[0] < MIN_SPOT_PIXELS:
            return None
        crop = picture.resize((VIEW_SIDE, VIEW_SIDE), Image.Resampling.BICUBIC, pixels)
        return crop if stands_alone(crop) else None


def pixel_values(view: Image.Image, spec: PictureEncoderSpec) -> Vector:
    """The network's input, channels first."""
    square = np.asarray(view.resize((spec.side, spec.side), Image.Resampling.BICUBIC), np.float32)
    values = (square / 255 - np.array(spec.mean, np.float32)) / np.array(spec.std, np.float32)
    return np.ascontiguousarray(values.transpose(2, 0, 1), np.float32)
