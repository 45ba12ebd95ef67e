"""Working through one stage's queue, so that one bad post never stops a run."""

import logging
import time
from collections.abc import Callable, Collection

from sqlalchemy import Connection

from physalia_etl.errors import OutageError
from physalia_etl.outcome import Stage
from physalia_etl.store import queue
from physalia_etl.store.database import DeadlockError, Store
from physalia_etl.store.statements import lock
from physalia_etl.store.unreadable import storable

log = logging.getLogger(__name__)

Handler = Callable[[Connection, list[int]], None]
# Called with a step's name and how many items it has just finished.
Progress = Callable[[str, int], None]

MAX_DEADLOCKS = 20
# These compare posts with each other, so two batches side by side would miss each other's posts.
_ONE_AT_A_TIME = (Stage.FILTER, Stage.LOAD)


def no_progress(step: str, done: int) -> None:
    pass


def drain(
    store: Store,
    stage: Stage,
    handle: Handler,
    progress: Progress = no_progress,
    only: Collection[int] | None = None,
    limit: int | None = None,
) -> int:
    """Handle the stage's queued posts, batch by batch, and return how many were claimed.

    With a `limit`, no new batch is started once that many have been claimed.
    """
    total = deadlocks = 0
    while limit is None or total < limit:
        try:
            with store.engine.begin() as connection:
                if stage in _ONE_AT_A_TIME:
                    lock(connection, stage)
                post_ids = queue.claim(connection, stage, store.settings.batch_size, only)
                if not post_ids:
                    return total
                progress(stage, 0)
                _attempt(connection, stage, handle, post_ids)
        except DeadlockError:
            deadlocks += 1
            if deadlocks > MAX_DEADLOCKS:
                raise
            time.sleep(0.1 * deadlocks)
            continue
        total += len(post_ids)
        progress(stage, len(post_ids))
    return total


def _attempt(connection: Connection, stage: Stage, handle: Handler, post_ids: list[int]) -> None:
    try:
        with connection.begin_nested():
            queue.finish(connection, stage, post_ids)
            handle(connection, post_ids)
    except (OutageError, MemoryError, ImportError):
        raise
    except Exception as error:
        if len(post_ids) > 1:
            for post_id in post_ids:
                _attempt(connection, stage, handle, [post_id])
            return
        cause = storable(f"{type(error).__name__}: {error}".splitlines()[0])
        log.debug("%s failed on post %s", stage, post_ids[0], exc_info=True)
        queue.record_failure(connection, stage, post_ids[0], cause)
