"""An export's filters and path, as people type them."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path

from physalia_etl.enrich.date_calendar import whole_month, whole_year
from physalia_etl.errors import UserError
from physalia_etl.places.states import STATES
from physalia_etl.store.occurrences import Selection, Verification
from physalia_etl.tabular.cells import CellError, fold
from physalia_etl.tabular.dates import parse_moment

_SOURCES = {name: name for name in ("instagram", "inaturalist", "sheet")}
_REVIEWERS = {kind.name.lower(): kind.value for kind in Verification}
_YEAR_OR_MONTH = re.compile(r"([12]\d{3})(?:[-/](0?[1-9]|1[0-2]))?")
_SUFFIXES = {
    "csv": (".csv",),
    "geojson": (".geojson", ".json"),
    "gpkg": (".gpkg",),
    "dwca": (".zip",),
    "others": (".xlsx", ".xls", ".ods", ".shp", ".kml", ".qgz"),
}


def selection(
    since: str | None,
    until: str | None,
    states: Sequence[str],
    sources: Sequence[str],
    verification: str | None,
) -> Selection:
    kinds = {_REVIEWERS[name] for name in _chosen([verification or ""], _REVIEWERS, "verification")}
    return Selection(
        since=_period(since, "since")[0] if since else None,
        until=_period(until, "until")[1] if until else None,
        states=_chosen(states, STATES, "state"),
        sources=_chosen(sources, _SOURCES, "source"),
        verification=Verification(*kinds) if len(kinds) == 1 else None,
    )


def target(format: str, typed: str) -> Path:
    """Refuses another format's suffix: the file would not open, and might replace one that did."""
    if typed == "-":
        raise UserError('Give a file name. To pipe CSV: physalia-etl sql "table occurrence"')
    path, suffix = Path(typed), _SUFFIXES[format][0]
    if typed.endswith("/") or path.is_dir():
        raise UserError(f"{path} is a folder. Name the file, as in {path / f'sightings{suffix}'}.")
    if any(path.suffix.lower() in own for name, own in _SUFFIXES.items() if name != format):
        raise UserError(
            f"A {format} export is not a {path.suffix} file. Name it {path.with_suffix(suffix)}."
        )
    return path


def _period(typed: str, option: str) -> tuple[date, date]:
    """The first and the last day of a year, a month or a day."""
    if found := _YEAR_OR_MONTH.fullmatch(typed.strip()):
        year = int(found[1])
        days = whole_month(year, int(found[2])) if found[2] else whole_year(year)
        return days.start, days.end
    try:
        # A spreadsheet's serial numbers are not days that anyone types.
        if typed.strip().isdigit() and len(typed.strip()) != len("20240131"):
            raise CellError("not a date; write it as 2024-12-31")
        day = date(*parse_moment(typed, lambda: None).timetuple()[:3])
    except CellError as error:
        raise UserError(f"--{option} {typed}: {error}.") from None
    return day, day


def _chosen(typed: Sequence[str], names: Mapping[str, str], option: str) -> tuple[str, ...]:
    """The keys of `names` that were typed, each as itself or as its value, in any letter case."""
    known = {fold(spelling): key for key, value in names.items() for spelling in (key, value)}
    words = [word.strip() for entry in typed for word in re.split("[,;]", entry) if word.strip()]
    for word in words:
        if fold(word) not in known:
            raise UserError(f"--{option} {word} is not known. Use one of {', '.join(names)}.")
    return tuple(known[fold(word)] for word in words)
