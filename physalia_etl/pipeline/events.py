"""Keeping the stored events equal to what the rule makes of the records.

Events can only change beside a change. So the changed records are grouped with the events around
them, and the search widens until those at its edge come out as they were. Then the stings
and the totals are renewed, for the events that have changed alone.
"""

import uuid
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from sqlalchemy import Connection

from physalia_etl import events
from physalia_etl.events import MOST_POSSIBLE_DAYS, Record, Site
from physalia_etl.outcome import Stage
from physalia_etl.settings import EventSettings
from physalia_etl.sting_totals import StingReport, counted_reports, total_stings
from physalia_etl.store.db.database import Store
from physalia_etl.store.db.statements import lock
from physalia_etl.store.events import membership, stings
from physalia_etl.store.events.stings import TownDays

# Past this many changed sites, it may be quicker to read every event than to search.
_MANY_SITES = 1_000


def refresh_events(store: Store) -> None:
    with store.engine.begin() as connection:
        update_events(connection, store.settings.events)


def update_events(connection: Connection, rule: EventSettings | None = None) -> None:
    """Without a rule, the events keep the one that they were made with."""
    lock(connection, Stage.LOAD)
    stored = membership.stored_rule(connection)
    rule = rule or stored or EventSettings()
    if rule != stored:
        membership.change_rule(connection, rule)
    changed_events = _form_events(connection, rule)
    changed_stings = stings.take_changed(connection)
    if not (changed_events or changed_stings):
        return
    changed_events |= stings.find_events(connection, changed_events, rule)
    _count_stings(connection, changed_stings)
    near = defaultdict(list)
    for report in stings.of_events(connection, changed_events):
        near[report.event_id].append(report)
    membership.add_up(connection, {one: total_stings(near[one]) for one in changed_events})


def _count_stings(connection: Connection, changed: set[TownDays]) -> None:
    """Decide again for every report that shared days link to a change."""
    reports: dict[str, StingReport] = {}
    searched: set[TownDays] = set()
    while places := changed - searched:
        searched |= places
        found = stings.sharing_a_day(connection, places)
        reports |= {report.report_id: report for report in found}
        changed = {TownDays(one.site.ibge_code, *one.site[:2]) for one in found}
    counted = {report.report_id for report in counted_reports(reports.values())}
    stings.save_counted(connection, {report_id: report_id in counted for report_id in reports})


def _form_events(connection: Connection, rule: EventSettings) -> set[str]:
    """Return the events that have changed, those that are gone included."""
    queued = membership.take_changed(connection)
    event_ids = set(queued)
    records = membership.records_of(connection, event_ids, or_none=True)
    if not (records or event_ids):
        return set()
    groups: list[list[Record]] = []
    searched: set[Site] = set()
    changed, days_ahead = records, rule.gap_days + MOST_POSSIBLE_DAYS
    while sites := {record.site for record in changed} - searched:
        searched |= sites
        found = _events_around(connection, sites, rule, days_ahead) - event_ids
        if groups and not found:
            break
        event_ids |= found
        records = records + membership.records_of(connection, found, or_none=False)
        groups = events.group(records, rule)
        changed = _in_changed_groups(groups)
        # An earlier start moves the end of each later event in a chain, however long that is.
        days_ahead *= 2
    return queued | _save(connection, groups, event_ids)


def _events_around(
    connection: Connection, sites: Collection[Site], rule: EventSettings, days_ahead: int
) -> set[str]:
    if len(sites) > _MANY_SITES and len(sites) > membership.count(connection):
        return membership.all_ids(connection)
    days_before = rule.gap_days + MOST_POSSIBLE_DAYS - 1
    return membership.events_around(connection, sites, rule.distance_km, days_before, days_ahead)


def _in_changed_groups(groups: Sequence[Sequence[Record]]) -> list[Record]:
    sizes = Counter(record.event_id for records in groups for record in records)
    return [
        record
        for records in groups
        if len({one.event_id for one in records}) > 1 or sizes[records[0].event_id] != len(records)
        for record in records
    ]


def _save(connection: Connection, groups: list[list[Record]], old_ids: set[str]) -> set[str]:
    """Return the events that gained or lost a record. Of new ones, the earlier is the older."""
    groups.sort(key=lambda records: events.founder(records).site)
    kept = events.identify(groups, membership.oldest_first(connection, old_ids))
    membership.remove_events(connection, old_ids.difference(kept))
    new = {at: events.new_id(groups[at]) for at, event_id in enumerate(kept) if not event_id}
    taken = set(membership.oldest_first(connection, new.values()))
    new = {at: str(uuid.uuid4()) if wanted in taken else wanted for at, wanted in new.items()}
    membership.add_events(connection, list(new.values()))
    ids = [event_id or new[at] for at, event_id in enumerate(kept)]
    moved = {
        record: event_id
        for event_id, records in zip(ids, groups, strict=True)
        for record in records
        if record.event_id != event_id
    }
    membership.move_records(connection, {one.occurrence_id: to for one, to in moved.items()})
    return {*moved.values(), *(record.event_id for record in moved if record.event_id)}
