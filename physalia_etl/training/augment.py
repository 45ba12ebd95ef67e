"""Random changes to a picture that leave its label true."""

import random
from collections.abc import Collection

from PIL import Image, ImageFilter, ImageOps

from physalia_etl.training.recipe import Augmentation

MAX_DEGREES = 20
MAX_CROP_SHARE = 0.1
MAX_BLUR_PIXELS = 1.5
GREY_CHANCE = 0.2


def augmented(view: Image.Image, changes: Collection[Augmentation], seed: str) -> Image.Image:
    dice = random.Random(seed)
    if "flip" in changes and dice.random() < 0.5:
        view = ImageOps.mirror(view)
    if "rotation" in changes:
        view = view.rotate(dice.uniform(-MAX_DEGREES, MAX_DEGREES), Image.Resampling.BILINEAR)
    if "zoom" in changes:
        view = ImageOps.crop(view, round(view.width * dice.uniform(0, MAX_CROP_SHARE)))
    if "greyscale" in changes and dice.random() < GREY_CHANCE:
        view = view.convert("L").convert("RGB")
    if "blur" in changes:
        view = view.filter(ImageFilter.GaussianBlur(dice.uniform(0, MAX_BLUR_PIXELS)))
    return view
