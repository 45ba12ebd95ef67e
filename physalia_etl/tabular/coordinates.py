"""Points as people write them: in degrees, in degrees and minutes, or in UTM."""

import re

import lat_lon_parser
import utm

from physalia_etl.tabular.cells import (
    DECIMAL,
    PLAIN_NUMBER,
    Cell,
    CellError,
    numeral,
    parse_number,
    parse_text,
    parse_whole,
    plain_number,
)
from physalia_etl.words.phrases import say

# The library takes the numbers out of any text, so the shape of an angle is checked first.
_ANGLE = re.compile(
    rf"(?P<before>[nsewol]?)\s*(?P<sign>[+-]?)\s*(?P<degrees>{DECIMAL})"
    rf"(?:\s*[°º˚]|(?:\s*[°º˚:]\s*|\s+)(?P<minutes>{DECIMAL})"
    rf"(?:\s*['′’]|(?:\s*['′’:]\s*|\s+)(?P<seconds>{DECIMAL})\s*(?:[\"″”]|''|’’)?)?)?"
    r"\s*(?P<after>[nsewol]?)",
    re.IGNORECASE,
)
_BETWEEN_ANGLES = re.compile(r"(?<=[ns])[\s,;/]*(?=\d)|[\s,;/]+(?=[ewol]\s*\d)", re.IGNORECASE)
_UTM_ZONE = r"(?P<zone>[0-6]?\d) ?(?P<band>[c-x](?![a-z])|sul|south|norte|north)?"
_UTM_POINT = re.compile(
    rf"(?:utm:? ?)?(?:(?:zona|zone|fuso):? ?)?{_UTM_ZONE}[\s,;]+(?:[ex] ?[:=]? ?)?"
    r"(?P<easting>0?\d{3}\.?\d{3}(?:[.,]\d{1,3})?) ?m? ?[el]?[\s,;/]+(?:[ny] ?[:=]? ?)?"
    r"(?P<northing>\d[\d.]{3,8}(?:[.,]\d{1,3})?) ?m? ?[ns]?",
    re.IGNORECASE,
)
# Brazil's coast ends 500 km north of the equator, and south of it northings fall from 10,000 km.
_LEAST_SOUTHERN_NORTHING_M = 5_000_000


def parse_latitude(cell: Cell) -> float:
    return _degrees(cell, "latitude", 90, "n", "s")


def parse_longitude(cell: Cell) -> float:
    return _degrees(cell, "longitude", 180, "el", "wo")


def parse_point(cell: Cell) -> tuple[float, float]:
    """A latitude and a longitude in one cell, or UTM with its zone."""
    text = parse_text(cell).strip("()[] ")
    if found := _UTM_POINT.fullmatch(text):
        return parse_utm(found["zone"] + (found["band"] or ""), found["easting"], found["northing"])
    splits = [text.split(separator) for separator in (";", ", ", ",", None)]
    by_side = _BETWEEN_ANGLES.split(text[1:])
    for halves in ([text[:1] + by_side[0], *by_side[1:]], *splits):
        if len(halves) == 2 and not PLAIN_NUMBER.fullmatch(text):
            return parse_latitude(halves[0]), parse_longitude(halves[1])
    if len(quarters := text.split(",")) == 4:
        return parse_latitude(".".join(quarters[:2])), parse_longitude(".".join(quarters[2:]))
    raise CellError(say("cell.point"))


def parse_utm(zone: Cell, easting: Cell, northing: Cell) -> tuple[float, float]:
    """The latitude and longitude. As in Brazil, the zone `23S` is south, and not the band S."""
    found = re.fullmatch(_UTM_ZONE, parse_text(zone), re.IGNORECASE)
    if not found:
        raise CellError(say("cell.utm_zone"))
    if not (parse_text(easting) and parse_text(northing)):
        raise CellError(say("cell.utm_half"))
    east_m, north_m = _metres(easting), _metres(northing)
    band = (found["band"] or "").upper()[:1]
    is_north = band >= "N" and band != "S" if band else north_m < _LEAST_SOUTHERN_NORTHING_M
    try:
        lat, lon = utm.to_latlon(east_m, north_m, int(found["zone"]), northern=is_north)
    except utm.OutOfRangeError:
        raise CellError(say("cell.utm")) from None
    # Band letters skip I and O, so the next band is at most two letters away.
    if (
        band not in ("", "N", "S")
        and abs(ord(utm.latitude_to_zone_letter(lat) or "A") - ord(band)) > 2
    ):
        raise CellError(say("cell.utm_band", band=band))
    return round(float(lat), 6), round(float(lon), 6)


def _metres(cell: Cell) -> float:
    text = re.sub(r"(?i) ?m? ?[elns]?$", "", parse_text(cell)) if isinstance(cell, str) else cell
    try:
        return parse_whole(text)
    except CellError:
        return parse_number(text)


def _degrees(cell: Cell, name: str, limit: int, positive: str, negative: str) -> float:
    text = numeral(cell)
    problem = CellError(say("cell.degrees", axis=name, limit=limit))
    try:
        is_plain = PLAIN_NUMBER.fullmatch(text)
        degrees = plain_number(text) if is_plain else _angle(text, positive, negative)
    except ValueError:
        raise problem from None
    if abs(degrees) > limit:
        raise problem
    return degrees


def _angle(text: str, positive: str, negative: str) -> float:
    angle = _ANGLE.fullmatch(text)
    if angle is None:
        raise ValueError(text)
    side = (angle["before"] + angle["after"]).lower()
    # "-23 45" may be -23.45 that has lost its point.
    is_unclear = re.fullmatch(r"[+-]?\d+\s+\d+", text)
    if is_unclear or len(side) > 1 or side not in positive + negative:
        raise ValueError(text)
    parts = (f"0{part}" for part in angle.group("degrees", "minutes", "seconds") if part)
    size = float(lat_lon_parser.parse(" ".join(parts)))
    return -size if angle["sign"] == "-" or (side and side in negative) else size
