"""Collecting iNaturalist's new and changed observations."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime, timedelta

from physalia_etl.outcome import Outcome
from physalia_etl.pipeline.collect.collection import (
    CollectionResult,
    CollectionRun,
    Ending,
    Route,
    run_collection,
)
from physalia_etl.pipeline.collect.deriving import derive_again
from physalia_etl.pipeline.collect.saving import save_posts
from physalia_etl.places.distance import Point
from physalia_etl.places.gazetteer.coast import is_in_brazil
from physalia_etl.post import Content, Post, SourceFact
from physalia_etl.settings import Settings
from physalia_etl.sources.downloads import anonymous_client
from physalia_etl.sources.inaturalist.client import REQUESTS_PER_DAY, INaturalist, Page
from physalia_etl.sources.registry import INATURALIST
from physalia_etl.store.collection import checkpoints
from physalia_etl.store.collection.checkpoints import Checkpoint
from physalia_etl.store.collection.effort import MANUAL, Status
from physalia_etl.store.db.database import Store
from physalia_etl.store.db.statements import lock
from physalia_etl.store.evidence import labels
from physalia_etl.store.posts import copies, posts
from physalia_etl.taxon import GENUS
from physalia_etl.words.phrases import say

# The search index lags behind edits, and the two clocks differ.
OVERLAP = timedelta(days=1)
# Past this many, more missing than shown is a search that works only in part.
FEW_DELETIONS = 20
COOLDOWN = timedelta(hours=1)

_SILENT = f"iNaturalist listed no {GENUS} in Brazil at all."
_INCOMPLETE = (
    "iNaturalist's search lacks most stored observations, so none is taken for deleted. "
    "The next run asks again."
)
# The format of the copy which says that an observation is gone.
_MISSING = "missing"


def inaturalist_setup_step(settings: Settings) -> str | None:
    """What the user must do to set iNaturalist up, if anything."""
    if settings.inaturalist.enabled:
        return None
    return say("setup.inaturalist")


def collect_inaturalist(store: Store) -> CollectionResult:
    """Store what changed since the last complete pass. Photos wait for `fetch_pictures`."""
    if step := inaturalist_setup_step(store.settings):
        return CollectionResult(INATURALIST.name, "", Status.NOT_SET_UP, step)
    return run_with_api(store, GENUS, _catch_up)


def fetch_observation(store: Store, number: str) -> CollectionResult:
    """Store one observation, even if nightly collection is off."""

    def fetch(run: CollectionRun, api: INaturalist) -> Ending:
        if _keep(run, api.by_id([number], None)):
            return Status.COMPLETE, ""
        return Status.SILENT, "iNaturalist has no such observation. It may be deleted."

    return run_with_api(store, MANUAL, fetch)


def probe_inaturalist(store: Store) -> Iterator[CollectionResult]:
    """Ask for one page, and store none of it."""

    def probe(run: CollectionRun, api: INaturalist) -> Ending:
        page = next(api.in_brazil(None), None)
        run.keep([])
        if page is None:
            return Status.SILENT, _SILENT
        return Status.COMPLETE, f"Observations on the first page: {len(page.records)}."

    yield run_with_api(store, MANUAL, probe)


def run_with_api(
    store: Store, tag: str, work: Callable[[CollectionRun, INaturalist], Ending]
) -> CollectionResult:
    """Every use of the API shares one lock, one budget and one cooldown."""

    def with_client(run: CollectionRun) -> Ending:
        with anonymous_client() as client:
            return work(run, INaturalist(client, run.spend))

    route = Route("api", INATURALIST.name, COOLDOWN, with_client)
    return run_collection(store, INATURALIST.name, tag, _allows_request, [route])


def _allows_request(spent: Mapping[str, int]) -> bool:
    return sum(spent.values()) < REQUESTS_PER_DAY


def _catch_up(run: CollectionRun, api: INaturalist) -> Ending:
    began = datetime.now(UTC)
    with run.store.engine.connect() as connection:
        since = _since(checkpoints.read(connection, INATURALIST.name, GENUS), began)
        stored = checkpoints.stored_ids(connection, INATURALIST.name)
    seen = _keep(run, api.in_brazil(since))
    if not seen and not since:
        return Status.SILENT, _SILENT
    seen |= _keep(run, map(_in_brazils_waters, api.around_brazil(since)))
    # An observation that is now identified as something else has left the searches above.
    seen |= _keep(run, api.by_id([number for number in stored if number not in seen], since))
    if not since:
        missing = set(stored) - seen
        if not _doubt_missing(run, missing, at_most=max(FEW_DELETIONS, len(seen))):
            return Status.CUT_SHORT, _INCOMPLETE
    with run.store.engine.begin() as connection:
        checkpoints.write(connection, INATURALIST.name, GENUS, Checkpoint(began, has_passed=True))
    return Status.COMPLETE, ""


def _in_brazils_waters(page: Page) -> Page:
    at_sea = [
        post
        for post in page.records
        if isinstance(post, Post) and (tag := post.content.geotag)
        if tag.lat is not None and tag.lon is not None and is_in_brazil(Point(tag.lat, tag.lon))
    ]
    return Page({post.source_id for post in at_sea}, [*at_sea])


def _since(checkpoint: Checkpoint | None, now: datetime) -> datetime | None:
    """None for each week's first pass, which reads everything.

    A search for changes shows no deletion, and no correction to an old export imported since.
    """
    if (
        checkpoint
        and checkpoint.complete_until.astimezone(UTC).isocalendar()[:2] == now.isocalendar()[:2]
    ):
        return checkpoint.complete_until - OVERLAP
    return None


def _keep(run: CollectionRun, pages: Iterable[Page]) -> set[str]:
    """Store the pages, and return their observations' numbers. None of those is missing now."""
    seen: set[str] = set()
    for page in pages:
        imported = run.keep(page.records)
        with run.store.engine.begin() as connection:
            lock(connection, "collect")
            derive_again(connection, copies.delete_format(connection, imported.post_ids, _MISSING))
        seen |= page.numbers
    return seen


def _doubt_missing(run: CollectionRun, numbers: set[str], at_most: int) -> bool:
    """Withdraw those that are or may become records, unless they are too many. Says if it did."""
    with run.store.engine.connect() as connection:
        ids = posts.ids_of(connection, [(INATURALIST.name, number) for number in numbers])
        outcomes = labels.outcomes(connection, ids.values())
    if sum(outcome == Outcome.ACCEPTED for outcome in outcomes.values()) > at_most:
        return False
    content = Content(facts=frozenset({SourceFact.WITHDRAWN}))
    kept = (key for key in ids if outcomes[ids[key]] in (Outcome.ACCEPTED, Outcome.REVIEW))
    save_posts(run.store, [Post(*key, content, _MISSING) for key in kept], keep_links=False)
    return True
