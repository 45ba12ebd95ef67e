"""The weekly chores: retention, lost photos and old logs."""

import time
from contextlib import suppress
from pathlib import Path

from physalia_etl.store.db.database import Store
from physalia_etl.store.pictures import albums
from physalia_etl.store.privacy import retention, unused_files
from physalia_etl.store.privacy.retention import Due
from physalia_etl.words.phrases import say

LOG_DAYS = 30
# What `status` reckons with while retention is off.
EXAMPLE_DAYS = 90


def apply_retention(store: Store) -> Due | None:
    """Remove what is due, or return None while retention is off."""
    removed = None
    if days := store.settings.retention_days:
        with store.engine.begin() as connection:
            removed = retention.prune(connection, days)
    unused_files.sweep_photos(store)
    with store.engine.begin() as connection:
        albums.relink_lost(connection, store.photos, only_queued=False)
    return removed


def prune(store: Store, *, dry_run: bool = False) -> str:
    """Apply retention, and say what it did or would do."""
    if not dry_run and (removed := apply_retention(store)):
        return say("status.removed", due=removed.summary)
    is_off = "" if store.settings.retention_days else " Retention is off: see `retention_days`."
    return outlook(store) or f"Nothing is due.{is_off}"


def outlook(store: Store) -> str | None:
    """What retention would remove now, in words, unless that is nothing."""
    days = store.settings.retention_days
    with store.engine.connect() as connection:
        due = retention.due(connection, days or EXAMPLE_DAYS)
    if not due.post_ids:
        return None
    if days:
        return say("status.retention", days=days, due=due.summary)
    return say("status.retention_off", days=EXAMPLE_DAYS, due=due.summary)


def prune_logs(folder: Path) -> int:
    """Delete the logs that have not been written for `LOG_DAYS`, and return how many."""
    oldest = time.time() - LOG_DAYS * 86_400
    removed = 0
    # Dates are read first, since emptying a folder renews its own. Deepest paths come first.
    old = [path for path in sorted(folder.rglob("*")) if path.lstat().st_mtime < oldest]
    for path in reversed(old):
        if path.is_symlink():
            continue
        if path.is_dir():
            with suppress(OSError):
                path.rmdir()
        else:
            path.unlink(missing_ok=True)
            removed += 1
    return removed
