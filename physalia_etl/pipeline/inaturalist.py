"""Collecting iNaturalist's new and changed observations."""

from datetime import UTC, datetime, timedelta

from physalia_etl.pipeline.visit import INATURALIST, Collected, Ending, Limits, Visit, visit_source
from physalia_etl.post import Post
from physalia_etl.settings import Settings
from physalia_etl.sources.inaturalist import REQUESTS_PER_DAY, INaturalist
from physalia_etl.sources.inaturalist_records import GENUS
from physalia_etl.sources.web import anonymous_client
from physalia_etl.store import checkpoints
from physalia_etl.store.checkpoints import Checkpoint
from physalia_etl.store.database import Store
from physalia_etl.store.effort import Status

# The search index lags behind edits, and the two clocks differ.
OVERLAP = timedelta(days=1)

_LIMITS = Limits(lambda spent: sum(spent.values()) < REQUESTS_PER_DAY, timedelta(hours=1))


def inaturalist_lacks(settings: Settings) -> str | None:
    """What the user must do to set iNaturalist up, if anything."""
    if settings.inaturalist.enabled:
        return None
    return "It is off. To turn it on, write `enabled = true` under [inaturalist] in config.toml."


def collect_inaturalist(store: Store) -> Collected:
    """Store what changed since the last complete pass. Photos wait for `fetch_pictures`."""
    if lack := inaturalist_lacks(store.settings):
        return Collected(INATURALIST, "", Status.NOT_SET_UP, lack)
    return visit_source(store, INATURALIST, GENUS, _LIMITS, _catch_up)


def _catch_up(visit: Visit) -> Ending:
    began = datetime.now(UTC)
    with visit.store.engine.connect() as connection:
        mark = checkpoints.read(connection, INATURALIST, GENUS)
        stored = checkpoints.stored_ids(connection, INATURALIST)
    since = mark.complete_until - OVERLAP if mark else None
    seen: set[str] = set()
    with anonymous_client() as client:
        api = INaturalist(client, visit.spend)
        for records in api.in_brazil(since):
            visit.keep(records)
            seen |= {record.source_id for record in records if isinstance(record, Post)}
        if not seen and not mark:
            return Status.SILENT, f"iNaturalist listed no {GENUS} in Brazil at all."
        # An observation that is now identified as something else has left the search above.
        for records in api.by_id([number for number in stored if number not in seen], since):
            visit.keep(records)
    with visit.store.engine.begin() as connection:
        checkpoints.write(connection, INATURALIST, GENUS, Checkpoint(began, has_passed=True))
    return Status.COMPLETE, ""
