"""Preparing a picture for the networks."""

from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from physalia_etl.classify.features import Vector
from physalia_etl.classify.manifest import PictureEncoderSpec
from physalia_etl.pictures import open_picture

VIEW_SIDE = 224


class Views:
    """A picture's file, decoded when a network first needs it and then shared among them."""

    def __init__(self, file: Path) -> None:
        self.file = file

    @cached_property
    def whole(self) -> Image.Image:
        picture = open_picture(self.file, VIEW_SIDE)
        return picture.resize((VIEW_SIDE, VIEW_SIDE), Image.Resampling.BICUBIC)


def pixel_values(view: Image.Image, spec: PictureEncoderSpec) -> Vector:
    """The network's input, channels first."""
    square = np.asarray(view.resize((spec.side, spec.side), Image.Resampling.BICUBIC), np.float32)
    values = (square / 255 - np.array(spec.mean, np.float32)) / np.array(spec.std, np.float32)
    return np.ascontiguousarray(values.transpose(2, 0, 1), np.float32)
