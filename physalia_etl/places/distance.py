"""Distances on the globe."""

from math import asin, cos, radians, sin, sqrt
from typing import NamedTuple

EARTH_RADIUS_M = 6_371_000


class Point(NamedTuple):
    lat: float
    lon: float


def distance_m(a: Point, b: Point) -> float:
    north = sin(radians(b.lat - a.lat) / 2) ** 2
    east = cos(radians(a.lat)) * cos(radians(b.lat)) * sin(radians(b.lon - a.lon) / 2) ** 2
    return 2 * EARTH_RADIUS_M * asin(min(1.0, sqrt(north + east)))
