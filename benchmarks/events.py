"""Queries on events, surveys and stings, and what events add to a night of 100 posts.

    python -m benchmarks.events [RECORDS ...]

The sizes are 1,000 and 100,000 unless others are given. A tenth of the stored records report
stings, and another tenth are surveys. A query's time is the best of three, with its rows fetched.

Every post of the night is a record. Ninety are of the last two days, and ten fall among the stored
records. The warnings go to a receiver on loopback.
"""

import random
import sys
import tempfile
import time
import timeit
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from pydantic import SecretStr

from benchmarks.population import populated_store
from physalia_etl.pipeline.events import refresh_events
from physalia_etl.pipeline.worker import no_progress
from physalia_etl.places.gazetteer.tables import municipalities
from physalia_etl.reports.recent.site import write_site
from physalia_etl.service.night.run import Run
from physalia_etl.service.night.steps import Kind
from physalia_etl.service.night.warning import warn_and_publish
from physalia_etl.store.db.database import Store
from tests.driving import rows
from tests.events.stored import ago, put, remove, report
from tests.service.receiver import receiving

_FIELD_REPORTS = """
    INSERT INTO field_report (report_id, event_date, event_date_end, latitude, longitude,
        uncertainty_m, ibge_code, municipality, state, source, is_survey, stings)
    SELECT occurrence_id, event_date, event_date_end, latitude, longitude, uncertainty_m,
        ibge_code, municipality, state, source, score <= 0.99, CASE WHEN score > 0.99 THEN 1 END
    FROM occurrence WHERE score > 0.98"""
_QUERIES = {
    "The whole view `event`": "TABLE event",
    "The latest ten events": "SELECT * FROM event ORDER BY first_date DESC LIMIT 10",
    "One event by its id": "SELECT * FROM event WHERE event_id = :event_id",
    "The events of one state": "SELECT * FROM event WHERE states LIKE '%PR%'",
    "Events joined with a month's records": """
        SELECT occurrence_id, records, stings FROM occurrence JOIN event USING (event_id)
        WHERE event_date BETWEEN '2024-01-01' AND '2024-01-31'""",
    "The whole view `survey`": "TABLE survey",
    "Surveys by state": "SELECT state, count(*), avg(is_empty::int) FROM survey GROUP BY 1",
    "The whole view `sting_report`": "TABLE sting_report",
    "Stings by municipality": "SELECT municipality, sum(stings) FROM counted_sting GROUP BY 1",
}


@contextmanager
def timed(name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    show(name, time.perf_counter() - start)


def show(name: str, seconds: float) -> None:
    print(f"  {name}: {1000 * seconds:,.1f} ms", flush=True)


def time_queries(store: Store) -> None:
    ((event_id,),) = rows(store, "SELECT min(event_id::text) FROM occurrence")
    for name, query in _QUERIES.items():
        ask = partial(rows, store, query, event_id=event_id)
        show(name, min(timeit.repeat(ask, number=1, repeat=3)))


def add_night(store: Store) -> None:
    dice = random.Random(1)
    coast = [
        town.code for town in municipalities().values() if town.is_seaside and town.shore_middle
    ]
    busy = dice.sample(coast, 10)
    for number in range(90):
        put(store, number, ago(number % 2), dice.choice(busy), author=f"author {number}")
    for number in range(90, 100):
        day = date(2018 + number % 7, 1, 1) + timedelta(dice.randrange(60))
        put(store, number, day, dice.choice(coast))
    for code in busy:
        report(store, f"stings {code}", ago(0), code, stings=5)


def time_night(store: Store) -> None:
    add_night(store)
    with timed("The night's events"):
        refresh_events(store)
    with receiving() as receiver:
        own = {"alert_url": SecretStr(receiver.address), "watch": (), "site_folder": None}
        warning = replace(store, settings=store.settings.model_copy(update=own))
        with timed("Its warnings"):
            warn_and_publish(Run(Kind.NIGHT, warning, no_progress, [].append, print))
        print(f"    {len(receiver.messages)} were sent")
    with tempfile.TemporaryDirectory() as folder, timed("The public page"):
        write_site(store, Path(folder))
    remove(store, 90)
    with timed("The events after one record is removed"):
        refresh_events(store)
    with timed("The events when nothing has changed"):
        refresh_events(store)


def main() -> None:
    for count in map(int, sys.argv[1:] or (1_000, 100_000)):
        with populated_store(count, all_accepted=True) as store:
            ((events,),) = rows(store, "SELECT count(*) FROM event_identity")
            print(f"{count:,} records in {events:,} events")
            rows(store, "UPDATE occurrence SET event_id = NULL; DELETE FROM event_identity")
            rows(store, _FIELD_REPORTS)
            with timed("Forming every event, as an upgrade from 0.2.0 does"):
                refresh_events(store)
            engine = store.engine.execution_options(isolation_level="AUTOCOMMIT")
            with engine.connect() as connection:
                connection.exec_driver_sql("VACUUM ANALYZE")
            time_queries(store)
            time_night(store)


if __name__ == "__main__":
    main()
