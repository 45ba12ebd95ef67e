"""The days within which a post's animal was seen."""

from datetime import datetime
from zoneinfo import ZoneInfo

from physalia_etl.evidence import DateRange, Dating

DEFAULT_TIMEZONE = "America/Sao_Paulo"


def date_sighting(caption: str | None, posted_at: datetime | None, timezone: str | None) -> Dating:
    """Date a sighting from its caption and its aware posting time, in the place's IANA zone."""
    if posted_at is None:
        return Dating(None, "The post has no posting time.")
    if "#tbt" in (caption or "").lower():
        return Dating(None, 'The caption says "#tbt" and gives no date.')
    day = posted_at.astimezone(ZoneInfo(timezone or DEFAULT_TIMEZONE)).date()
    return Dating(DateRange(day, day), "The day of posting.")
