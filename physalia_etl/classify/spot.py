"""Finding a small blue, violet or pink thing in a wide picture, by its colour alone."""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

# Cached features of spots are filed under this name. Change it with the method.
SPOT_METHOD = "spot-2"

GRID = 112
SURROUNDINGS = 41
MIN_CONTRAST = 7
MIN_CELLS = 4
# As shares of the picture's shorter side.
MAX_CROP = 0.75
MIN_CROP = 0.14
CROP_TO_SPOT = 2.0
# How far nine tenths of a crop's edge may be from the edge's own colour, in chroma levels.
MAX_EDGE_SPREAD = 22
EDGE_SIDE = 32

Box = tuple[float, float, float, float]


def find_spot(square: Image.Image, aspect: float) -> Box | None:
    """A square crop around the most striking spot, in shares of the width and the height.

    `square` is the picture stretched to a square, and `aspect` its true width over its height.
    There is none when the most striking thing is large, since the whole picture shows that well.
    """
    contrast = _contrast(square)
    count, regions, boxes, _ = cv2.connectedComponentsWithStats(
        (contrast >= MIN_CONTRAST).astype(np.uint8)
    )
    left, top, width, height, cells = boxes.T
    # What reaches an edge is sky or sea.
    is_inside = (left > 0) & (top > 0) & (left + width < GRID) & (top + height < GRID)
    weights = np.bincount(regions.ravel(), contrast.ravel() ** 2, count)
    weights *= is_inside & (cells >= MIN_CELLS) & (np.arange(count) > 0)
    if not weights.any():
        return None
    x, y, wide, high = (boxes[weights.argmax(), :4] / GRID).tolist()
    full_width, full_height = max(aspect, 1), max(1 / aspect, 1)
    side = max(MIN_CROP, CROP_TO_SPOT * max(wide * full_width, high * full_height))
    if side > MAX_CROP:
        return None
    x0, x1 = _span(x + wide / 2, side / full_width)
    y0, y1 = _span(y + high / 2, side / full_height)
    return x0, y0, x1, y1


def stands_alone(crop: Image.Image, slack: float = 0) -> bool:
    """Whether there is ground all round. A piece of a large jellyfish can pass for the animal."""
    small = crop.resize((EDGE_SIDE, EDGE_SIDE), Image.Resampling.BOX).convert("YCbCr")
    chroma = np.asarray(small, np.float32)[..., 1:]
    edge = np.concatenate([chroma[0], chroma[-1], chroma[:, 0], chroma[:, -1]])
    distances = np.linalg.norm(edge - np.median(edge, 0), axis=1)
    return bool(np.quantile(distances, 0.9) <= MAX_EDGE_SPREAD + slack)


def _contrast(square: Image.Image) -> NDArray[np.float32]:
    """How much bluer, or pinker, each cell is than its surroundings."""
    colours = np.asarray(square.resize((GRID, GRID), Image.Resampling.BOX).convert("YCbCr"))
    excess = colours.astype(np.float32) - cv2.medianBlur(colours, SURROUNDINGS)
    blue, red = excess[..., 1], excess[..., 2]
    is_warm = colours[..., 1] < colours[..., 2] - 25
    contrast: NDArray[np.float32] = np.where(is_warm, 0, blue + red.clip(0) * (blue > 0))
    return contrast


def _span(middle: float, length: float) -> tuple[float, float]:
    start = min(max(middle - length / 2, 0), 1 - length)
    return start, min(start + length, 1)
