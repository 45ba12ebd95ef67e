"""Reading a listing that has the newest posts first, back to the posts of the last pass.

A day's first pass reads well past them. A later one of the same day stops at them, so it usually
costs one request, and the next day's first pass reads all of that again.
"""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

from physalia_etl.pipeline.collect.collection import BudgetSpentError, CollectionRun, Ending
from physalia_etl.pipeline.collect.instagram.access import SECTIONS
from physalia_etl.pipeline.collect.instagram.budget import allows_history
from physalia_etl.pipeline.collect.instagram.details import keep_listed
from physalia_etl.sources.instagram.client import Instagram
from physalia_etl.sources.instagram.listing import Page, is_in_time_order
from physalia_etl.sources.refusals import ChangedReplyError
from physalia_etl.store.collection import checkpoints, effort
from physalia_etl.store.collection.checkpoints import Checkpoint
from physalia_etl.store.collection.effort import Status
from physalia_etl.words.phrases import say

# Old posts turn up among new ones, so only so many in a row end a pass.
OLD_IN_A_ROW = 24
OLD_IN_A_ROW_ON_A_REPEAT = 6
# A listing that opens with nothing but old posts may have its top posts above the recent ones.
OLD_IN_A_ROW_FROM_THE_TOP = 72
# A post can be listed some time after later ones.
OVERLAP = timedelta(hours=6)

SILENT = "Instagram listed no posts at all; it may be hiding them. The next run asks again."
OUT_OF_ORDER = (
    "Instagram listed the posts out of time order, as it does its top posts, so new ones may be "
    "missing. Those that it listed are kept. See the other routes in docs/collecting.md."
)
_CUT_SHORT = "The listing broke off before the posts of the last pass. The next run asks again."


def read_page(run: CollectionRun, instagram: Instagram, tag: str, after: str | None) -> Page:
    read = instagram.sections_page if run.route.name == SECTIONS else instagram.graphql_page
    return read(tag, after)


def catch_up(run: CollectionRun, instagram: Instagram) -> Ending:
    """Read the new posts, and then any part of `history_days` that no pass has read."""
    tag = run.key.tag
    earliest = datetime.now(UTC) - timedelta(days=run.store.settings.instagram.history_days)
    checkpoint = _stored(run, tag) or _save(run, tag, Checkpoint(earliest, read_since=earliest))
    # Starting from the top each night would never get through a backlog larger than the budget.
    resumed = _Pass(run, instagram, tag, checkpoint)
    resumed.resume()
    new = _Pass(run, instagram, tag, resumed.checkpoint.from_the_top())
    ending = new.read()
    read_since = new.checkpoint.read_since
    if ending[0] != Status.COMPLETE or (read_since and read_since <= earliest):
        return ending
    if not _read_history(run, instagram, earliest):
        return Status.COMPLETE, say("collection.history")
    _save(run, tag, replace(new.checkpoint, read_since=earliest))
    return ending


def _read_history(run: CollectionRun, instagram: Instagram, earliest: datetime) -> bool:
    """Say whether it got that far. It has its own checkpoint, so new posts never wait for it."""
    name = f"{run.key.tag} (history)"
    stored = _stored(run, name) or Checkpoint(earliest)
    checkpoint = replace(stored, complete_until=earliest, has_passed=False, newest_read=None)
    history = partial(_Pass, run, instagram, name, may_read=partial(_may_read_history, run))
    try:
        status, _ = history(checkpoint).resume() or history(checkpoint.from_the_top()).read()
    except BudgetSpentError:
        return False
    return status == Status.COMPLETE


def _may_read_history(run: CollectionRun) -> bool:
    with run.store.engine.connect() as connection:
        spent = effort.requests_by_tag(connection, run.key.source, run.key.night)[run.key.tag]
    settings = run.store.settings
    return allows_history(settings.instagram, spent, is_hourly=settings.hourly)


class _Pass:
    """An error leaves the checkpoint, which is stored under `name`, at the page that failed."""

    def __init__(
        self,
        run: CollectionRun,
        instagram: Instagram,
        name: str,
        checkpoint: Checkpoint,
        may_read: Callable[[], bool] = lambda: True,
    ) -> None:
        self._run = run
        self._instagram = instagram
        self._may_read = may_read
        self._save = partial(_save, run, name)
        self.checkpoint = checkpoint
        self._pages: set[frozenset[str]] = set()
        self._times: list[datetime] = []
        self._has_new_below_old = False
        self._began = None if checkpoint.resume_after else datetime.now(UTC)
        if run.is_repeat and checkpoint.newest_read:
            self._last_pass = self._old_until = checkpoint.newest_read
        else:
            self._last_pass = checkpoint.complete_until
            self._old_until = self._last_pass - OVERLAP

    def resume(self) -> Ending | None:
        """Go on with an unfinished pass, if this route has one."""
        if self.checkpoint.route != self._run.route.name:
            return None
        try:
            return self.read()
        except ChangedReplyError:
            if self._pages:
                raise
            self._save(self.checkpoint.from_the_top())  # The cursor may just be too old.
            return None

    def read(self) -> Ending:
        """A listing out of time order is read as far as the budget goes, and never resumed."""
        try:
            ending = self._read_pages()
        except BudgetSpentError:
            if self._is_in_order():
                raise
            ending = Status.OUT_OF_ORDER, OUT_OF_ORDER
        if not self._is_in_order():
            ending = Status.OUT_OF_ORDER, OUT_OF_ORDER
        is_complete = ending[0] == Status.COMPLETE
        ended = self._passed() if is_complete else self.checkpoint
        self.checkpoint = self._save(ended.from_the_top())
        return ending

    def _read_pages(self) -> Ending:
        while self._may_read():
            cursor = self.checkpoint.resume_after
            page = read_page(self._run, self._instagram, self._run.key.tag, cursor)
            if page.positions in self._pages:
                return Status.CUT_SHORT, _CUT_SHORT
            keep_listed(self._run, page)
            if not page.records:
                return (Status.CUT_SHORT, _CUT_SHORT) if cursor else (Status.SILENT, SILENT)
            self._advance(page)
            is_in_order = self._is_in_order()
            if is_in_order and self.checkpoint.old_in_a_row >= self._enough_old():
                return Status.COMPLETE, ""
            if page.next_cursor is None:
                has_met_last_pass = bool(page.times) and page.times[-1] <= self._last_pass
                is_whole = has_met_last_pass or not self.checkpoint.has_passed
                return (Status.COMPLETE, "") if is_whole else (Status.CUT_SHORT, _CUT_SHORT)
            self._save(self.checkpoint if is_in_order else self.checkpoint.from_the_top())
        raise BudgetSpentError

    def _is_in_order(self) -> bool:
        return not self._has_new_below_old and is_in_time_order(self._times)

    def _enough_old(self) -> int:
        """How many old posts in a row end the pass."""
        if self._run.is_repeat and self.checkpoint.newest_read:
            return OLD_IN_A_ROW_ON_A_REPEAT
        newest = self.checkpoint.newest_seen
        return OLD_IN_A_ROW if newest and newest > self._old_until else OLD_IN_A_ROW_FROM_THE_TOP

    def _advance(self, page: Page) -> None:
        self._pages.add(page.positions)
        self._times += page.times
        in_a_row = self.checkpoint.old_in_a_row
        for time in page.times:
            is_old = time <= self._old_until
            self._has_new_below_old |= not is_old and in_a_row >= OLD_IN_A_ROW
            in_a_row = in_a_row + 1 if is_old else 0
        now, seen = datetime.now(UTC), (*page.times, self.checkpoint.newest_seen)
        self.checkpoint = replace(
            self.checkpoint,
            route=self._run.route.name,
            resume_after=page.next_cursor,
            newest_seen=max((time for time in seen if time and time <= now), default=None),
            old_in_a_row=in_a_row,
        )

    def _passed(self) -> Checkpoint:
        # The newest post, not the clock, dates a pass: a stale listing then moves nothing.
        newest = max(self._last_pass, self.checkpoint.newest_seen or self._last_pass)
        return replace(
            self.checkpoint,
            complete_until=self.checkpoint.complete_until if self._run.is_repeat else newest,
            newest_read=newest,
            has_passed=True,
            passed_at=self._began or newest,
        )


def _stored(run: CollectionRun, name: str) -> Checkpoint | None:
    with run.store.engine.connect() as connection:
        return checkpoints.read(connection, run.key.source, name)


def _save(run: CollectionRun, name: str, checkpoint: Checkpoint) -> Checkpoint:
    with run.store.engine.begin() as connection:
        checkpoints.write(connection, run.key.source, name, checkpoint)
    return checkpoint
