"""Working through one stage's queue, so that one bad post never stops a run."""

import logging
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import TypeVar

from sqlalchemy import Connection

from physalia_etl.errors import OutageError, UserError
from physalia_etl.outcome import Stage
from physalia_etl.signals import cleaning_up_before_stop
from physalia_etl.store import queue
from physalia_etl.store.db.database import DeadlockError, Store
from physalia_etl.store.db.statements import lock
from physalia_etl.store.posts.unreadable import storable

log = logging.getLogger(__name__)

T = TypeVar("T")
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
    total = 0
    batch = partial(_take_batch, store, stage, handle, progress, only)
    while (limit is None or total < limit) and (claimed := past_deadlocks(batch)):
        total += claimed
        progress(stage, claimed)
    return total


def past_deadlocks(transaction: Callable[[], T]) -> T:
    """Run a transaction again whenever Postgres ends it to let another run go on."""
    for deadlocks in range(1, MAX_DEADLOCKS + 1):
        try:
            return transaction()
        except DeadlockError:
            time.sleep(0.1 * deadlocks)
    return transaction()


def _take_batch(
    store: Store, stage: Stage, handle: Handler, progress: Progress, only: Collection[int] | None
) -> int:
    with ExitStack() as until_committed, store.engine.begin() as connection:
        if stage in _ONE_AT_A_TIME:
            lock(connection, stage)
        post_ids = queue.claim(connection, stage, store.settings.batch_size, only)
        if not post_ids:
            return 0
        progress(stage, 0)
        crashes = queue.count_crashes(connection, stage, post_ids)
        if crashes:
            # A run died on these, so each goes alone, to show whether one of them is the cause.
            post_ids = [min(crashes)]
        if crashes.get(post_ids[0], 0) >= queue.MAX_ATTEMPTS:
            queue.record_failure(connection, stage, post_ids[0], queue.CRASHED)
        else:
            until_committed.enter_context(_counted_if_fatal(store, stage, post_ids))
            _attempt(connection, stage, handle, post_ids)
        queue.clear_attempts(connection, stage, post_ids)
    return len(post_ids)


@contextmanager
def _counted_if_fatal(store: Store, stage: Stage, post_ids: list[int]) -> Iterator[None]:
    """The attempt counts against these posts if the process crashes, but not if it is stopped."""
    with cleaning_up_before_stop():
        try:
            with store.engine.begin() as connection:
                queue.record_attempt(connection, stage, post_ids)
            yield
        except (Exception, KeyboardInterrupt):
            with suppress(OutageError), store.engine.begin() as connection:
                queue.clear_attempts(connection, stage, post_ids)
            raise


def _attempt(connection: Connection, stage: Stage, handle: Handler, post_ids: list[int]) -> None:
    try:
        with connection.begin_nested():
            queue.remove(connection, stage, post_ids)
            handle(connection, post_ids)
    except (OutageError, MemoryError, ImportError):
        raise
    except Exception as error:
        if len(post_ids) > 1:
            for post_id in post_ids:
                _attempt(connection, stage, handle, [post_id])
            return
        kind = "" if isinstance(error, UserError) else f"{type(error).__name__}: "
        cause = storable(f"{kind}{error}".partition("\n")[0])
        log.debug("%s failed on post %s", stage, post_ids[0], exc_info=True)
        queue.record_failure(connection, stage, post_ids[0], cause)
