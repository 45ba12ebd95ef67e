"""The coastline and the states' borders as simplified lines, for drawing maps."""

from typing import NamedTuple

import shapely

from physalia_etl.places.shapes import Layer, read_layer

Polyline = list[tuple[float, float]]
# Detail finer than the box's longer side over this is left out.
PIXELS = 1_000


class Box(NamedTuple):
    west: float
    south: float
    east: float
    north: float


BRAZILIAN_COAST = Box(-55.0, -34.5, -28.0, 5.5)


def coastline(box: Box = BRAZILIAN_COAST) -> list[Polyline]:
    """The shore within the box as (lon, lat) lines, with that of the neighbouring countries."""
    return _lines("shore", box) + _lines("foreign_shore", box)


def state_borders(box: Box = BRAZILIAN_COAST) -> list[Polyline]:
    """The states' borders on land within the box, as (lon, lat) lines."""
    return _lines("borders", box)


def _lines(layer: Layer, box: Box) -> list[Polyline]:
    pixel = max(box.east - box.west, box.north - box.south) / PIXELS
    pieces = shapely.get_parts(shapely.clip_by_rect(read_layer(layer), *box))
    lines = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(pieces)))
    lines = shapely.simplify(lines[shapely.length(lines) > pixel], pixel, preserve_topology=False)
    return [
        [(lon, lat) for lon, lat in shapely.get_coordinates(line).round(4).tolist()]
        for line in lines
    ]
