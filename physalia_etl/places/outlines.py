"""The states' borders as simplified lines, for drawing maps."""

from typing import NamedTuple

import shapely

from physalia_etl.places.shapes import read_layer

Polyline = list[tuple[float, float]]
# Detail finer than the box's longer side over this is left out.
PIXELS = 1_000


class Box(NamedTuple):
    west: float
    south: float
    east: float
    north: float


def state_borders(box: Box) -> list[Polyline]:
    """The borders on land within the box, as (lon, lat) lines."""
    pixel = max(box.east - box.west, box.north - box.south) / PIXELS
    pieces = shapely.get_parts(shapely.clip_by_rect(read_layer("borders"), *box))
    lines = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(pieces)))
    lines = shapely.simplify(lines[shapely.length(lines) > pixel], pixel, preserve_topology=False)
    return [
        [(lon, lat) for lon, lat in shapely.get_coordinates(line).round(4).tolist()]
        for line in lines
    ]
