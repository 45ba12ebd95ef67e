"""The time zone of the schedule, of the daily counts, and of a post whose place is unknown."""

from zoneinfo import ZoneInfo

BRASILIA = ZoneInfo("America/Sao_Paulo")
