"""Whether two pictures are copies of one photo. The answer depends on the two alone."""

from collections.abc import Iterator

import cv2
import numpy as np

from physalia_etl.enrich.alignment import (
    Placement,
    covered_share,
    overlay,
    place_by_landmarks,
    place_whole,
    refine,
)
from physalia_etl.enrich.fingerprints import KEY, Fingerprint
from physalia_etl.enrich.landmarks import Plane

MIN_SHARED_KEYS = 2
MAX_HASH_DISTANCE = 64
MIN_CORRELATION = 0.8

_MIN_COVER_OF_SMALLER, _MIN_COVER_OF_LARGER = 0.6, 0.3
_MIN_ROUGH_CORRELATION = 0.4
_CONTRAST_FLOOR = 1.0


def is_repost(first: Fingerprint, second: Fingerprint) -> bool:
    """True if either is the other recompressed, resized, filtered, cropped, framed or badged."""
    shared = np.intersect1d(
        np.frombuffer(first.keys, KEY), np.frombuffer(second.keys, KEY), assume_unique=True
    )
    if len(shared) < MIN_SHARED_KEYS:
        return False
    # A fixed order makes rounding, and so the answer, the same whichever came first.
    first, second = sorted((first, second), key=lambda one: (one.thumbnail, one.landmarks))
    return any(
        _is_copy(first.pixels, second.pixels, placement) for placement in _placements(first, second)
    )


def _placements(first: Fingerprint, second: Fingerprint) -> Iterator[Placement]:
    if placement := place_by_landmarks(first.spots, second.spots):
        yield placement
    distance = (int.from_bytes(first.phash) ^ int.from_bytes(second.phash)).bit_count()
    if distance <= MAX_HASH_DISTANCE:
        yield place_whole(first.pixels, second.pixels)


def _is_copy(first: Plane, second: Plane, placement: Placement) -> bool:
    if placement.scale.prod() < 1:
        first, second, placement = second, first, placement.reversed()
    less, more = sorted(
        (covered_share(first, second, placement), covered_share(second, first, placement.reversed()))
    )
    if less < _MIN_COVER_OF_LARGER or more < _MIN_COVER_OF_SMALLER:
        return False
    zoom = float(placement.scale.prod() ** 0.5)
    details = _detail(first[..., 0], 1), _detail(second[..., 0], zoom)
    ours, theirs = overlay(*details, refine(*details, placement))
    return _correlation(ours, theirs) >= MIN_CORRELATION


def _blur(plane: Plane, sigma: float) -> Plane:
    return np.asarray(cv2.GaussianBlur(plane, (0, 0), sigma), np.float32)


def _detail(grey: Plane, zoom: float) -> Plane:
    """Fine texture at even contrast, so that faint sand counts as much as a bold outline."""
    fine = _blur(grey, 0.8 * zoom) - _blur(grey, 2.5 * zoom)
    return fine / np.sqrt(_blur(fine * fine, 4 * zoom) + _CONTRAST_FLOOR**2)


def _correlation(first: Plane, second: Plane) -> float:
    energy = np.vdot(first, first) * np.vdot(second, second)
    return float(np.vdot(first, second) / np.sqrt(energy + 1e-6))
