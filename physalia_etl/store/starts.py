"""Counting the batches that were started and never ended, to find a post that kills the process.

A failure is recorded by the batch itself, but a crash takes the batch's transaction with it.
"""

from collections.abc import Collection

from sqlalchemy import Connection, text

from physalia_etl.outcome import Stage

_ROWS = "stage = :stage AND post_id = ANY(:ids)"


def unended(connection: Connection, stage: Stage, post_ids: Collection[int]) -> dict[int, int]:
    """How many runs in a row died on each of these posts, which the caller has claimed."""
    query = text(f"SELECT post_id, times FROM work_start WHERE {_ROWS}")
    rows = connection.execute(query, {"stage": stage.value, "ids": list(post_ids)})
    return {row.post_id: row.times for row in rows}


def note(connection: Connection, stage: Stage, post_ids: Collection[int]) -> None:
    """Call this in a transaction of its own, which then need not wait for the disk."""
    statement = """
        SET LOCAL synchronous_commit = off;
        INSERT INTO work_start SELECT CAST(:stage AS stage), unnest(:ids), 1
        ON CONFLICT (stage, post_id) DO UPDATE SET times = work_start.times + 1"""
    connection.execute(text(statement), {"stage": stage.value, "ids": list(post_ids)})


def clear(connection: Connection, stage: Stage, post_ids: Collection[int]) -> None:
    statement = text(f"DELETE FROM work_start WHERE {_ROWS}")
    connection.execute(statement, {"stage": stage.value, "ids": list(post_ids)})
