import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text

from physalia_etl.errors import OutageError
from physalia_etl.outcome import Stage
from physalia_etl.pipeline.load import load
from physalia_etl.pipeline.worker import drain
from physalia_etl.signals import STOP_SIGNALS
from physalia_etl.store import queue
from tests.driving import outcomes, rows
from tests.pipeline.signals import noting_signal


@pytest.fixture(autouse=True)
def five_queued_posts(store):
    rows(
        store,
        """INSERT INTO post (source, source_id, has_details)
        SELECT 'sheet', n, true FROM generate_series(1, 5) AS n;
        INSERT INTO work SELECT 'enrich', id FROM post""",
    )


def write_captions(connection, post_ids):
    connection.execute(
        text("UPDATE post SET caption = 'x' WHERE id = ANY(:ids)"), {"ids": post_ids}
    )


def fail_on_the_third(connection, post_ids):
    write_captions(connection, post_ids)
    if 3 in post_ids:
        connection.execute(text("SELECT 1 / 0"))


def test_one_bad_post_is_set_aside_and_the_rest_go_on(store):
    drain(store, Stage.ENRICH, fail_on_the_third)
    load(store)
    assert rows(store, "SELECT id FROM post WHERE caption IS NULL") == [(3,)]
    assert outcomes(store)["3"] == "set_aside enrich"
    ((error,),) = rows(store, "SELECT last_error FROM work")
    assert "division by zero" in error


def test_a_post_that_was_set_aside_gets_one_more_try_in_each_run(store):
    drain(store, Stage.ENRICH, fail_on_the_third)
    assert drain(store, Stage.ENRICH, write_captions) == 0
    for handle in (fail_on_the_third, write_captions):
        with store.engine.begin() as connection:
            queue.retry_set_aside(connection)
        assert drain(store, Stage.ENRICH, handle) == 1
    assert rows(store, "SELECT post_id FROM work WHERE stage = 'enrich'") == []


@pytest.mark.parametrize("statement", [None, "SELECT pg_terminate_backend(pg_backend_pid())"])
def test_an_outage_counts_against_no_post(store, statement):
    def handle(connection, post_ids):
        write_captions(connection, post_ids)
        if statement:
            connection.execute(text(statement))
        raise OutageError("The disk is full.")

    with pytest.raises(OutageError):
        drain(store, Stage.ENRICH, handle)
    assert rows(store, "SELECT count(*), max(attempts) FROM work") == [(5, 0)]
    assert set(outcomes(store).values()) == {"pending enrich"}


def test_two_workers_never_hold_the_same_post(store):
    with store.engine.begin() as first, store.engine.begin() as second:
        assert queue.claim(first, Stage.ENRICH, 3) == [1, 2, 3]
        assert queue.claim(second, Stage.ENRICH, 3) == [4, 5]


def test_a_post_that_changes_while_a_worker_holds_it_is_queued_again(store):
    def change():
        with store.engine.begin() as connection:
            started.set()
            queue.enqueue(connection, Stage.ENRICH, [1])

    started = threading.Event()
    with ThreadPoolExecutor() as pool, store.engine.begin() as worker:
        held = queue.claim(worker, Stage.ENRICH, 5)
        changing = pool.submit(change)
        started.wait()
        queue.remove(worker, Stage.ENRICH, held)
    changing.result()
    assert rows(store, "SELECT post_id FROM work") == [(1,)]


def test_a_post_that_kills_the_process_is_set_aside_until_it_is_queued_again(store):
    def die_on_the_third(connection, post_ids):
        if 3 in post_ids:
            raise SystemExit
        write_captions(connection, post_ids)

    for _ in range(queue.MAX_ATTEMPTS):
        with pytest.raises(SystemExit):
            drain(store, Stage.ENRICH, die_on_the_third)
    for _ in range(2):
        drain(store, Stage.ENRICH, die_on_the_third)
        with store.engine.begin() as connection:
            queue.retry_set_aside(connection)
    load(store)
    assert rows(store, "SELECT id FROM post WHERE caption IS NULL") == [(3,)]
    assert outcomes(store)["3"] == "set_aside enrich"
    with store.engine.begin() as connection:
        queue.enqueue(connection, Stage.ENRICH, [3])
    assert drain(store, Stage.ENRICH, write_captions) == 1
    assert rows(store, "SELECT * FROM work_start") == []


def test_outages_in_a_row_are_not_taken_for_crashes(store):
    def handle(connection, post_ids):
        raise OutageError("The disk is full.")

    for _ in range(queue.MAX_ATTEMPTS + 1):
        with pytest.raises(OutageError):
            drain(store, Stage.ENRICH, handle)
    assert rows(store, "SELECT * FROM work_start") == []


@pytest.mark.parametrize("number", STOP_SIGNALS)
def test_closed_terminals_in_a_row_count_against_no_post(store, number):
    def handle(connection, post_ids):
        try:
            signal.raise_signal(number)
        finally:
            signal.raise_signal(number)

    with noting_signal(number) as received:
        for _ in range(queue.MAX_ATTEMPTS):
            with pytest.raises(KeyboardInterrupt):
                drain(store, Stage.ENRICH, handle)
    assert received == [number] * queue.MAX_ATTEMPTS
    assert rows(store, "TABLE work_start") == []
    assert drain(store, Stage.ENRICH, write_captions) == 5
