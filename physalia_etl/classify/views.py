"""Preparing a picture for the networks."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
from PIL import Image

from physalia_etl.classify.features import Vector
from physalia_etl.classify.manifest import PictureEncoderSpec
from physalia_etl.classify.spot import EDGE_SIDE, Box, find_spot, stands_alone
from physalia_etl.pictures import open_picture
from physalia_etl.previews import PREVIEW_SIDE, open_preview

VIEW_SIDE = PREVIEW_SIDE
# A smaller crop is a blur, in which anything blue looks like the animal.
MIN_SPOT_PIXELS = 64
# A crop that clearly fails in the preview is not worth decoding the file again.
PREVIEW_SLACK = 2

View = Callable[[], Image.Image]


class Views:
    """A picture's file, decoded when a network first needs it and then shared among them."""

    def __init__(self, file: Path) -> None:
        # Python 3.11's `cached_property` has one lock for all pictures, so threads would wait.
        preview = cache(partial(open_preview, file))
        self.whole = cache(lambda: _square(preview(), VIEW_SIDE))
        self.spot = cache(partial(_spot, file, preview, self.whole))


def _spot(file: Path, preview: View, whole: View) -> Image.Image | None:
    """A close view of a small thing that has the animal's colours, if there is one."""
    box = find_spot(whole(), preview().width / preview().height)
    if box is None or not stands_alone(_square(preview(), EDGE_SIDE, box), PREVIEW_SLACK):
        return None
    left, top, right, bottom = box
    picture = open_picture(file, round(VIEW_SIDE / max(right - left, bottom - top)))
    if (right - left) * picture.width < MIN_SPOT_PIXELS:
        return None
    crop = _square(picture, VIEW_SIDE, box)
    return crop if stands_alone(crop) else None


def _square(picture: Image.Image, side: int, box: Box = (0, 0, 1, 1)) -> Image.Image:
    (width, height), (left, top, right, bottom) = picture.size, box
    pixels = (left * width, top * height, right * width, bottom * height)
    return picture.resize((side, side), Image.Resampling.BICUBIC, pixels)


def pixel_values(view: Image.Image, spec: PictureEncoderSpec) -> Vector:
    """The network's input, channels first."""
    square = np.asarray(_square(view, spec.side))
    mean, std = (np.array(part, np.float32)[:, None, None] for part in (spec.mean, spec.std))
    planes = square.transpose(2, 0, 1).astype(np.float32, order="C")
    return np.asarray((planes / 255 - mean) / std, np.float32)
