"""The enrich stage: language, place, dates and counts."""

from collections.abc import Collection
from functools import lru_cache

from sqlalchemy import Connection

from physalia_etl.enrich.counts.choice import choose_counts, read_counts
from physalia_etl.enrich.dates.choice import choose_dates
from physalia_etl.enrich.language import detect_language
from physalia_etl.evidence import Question
from physalia_etl.outcome import Stage
from physalia_etl.pipeline.worker import Progress, drain, no_progress
from physalia_etl.places.choice import choose_place
from physalia_etl.places.locator import Locator
from physalia_etl.places.own.entries import OwnPlace
from physalia_etl.store import queue
from physalia_etl.store.db.database import Store
from physalia_etl.store.evidence import answers, own_places, results
from physalia_etl.store.evidence.results import Enrichment
from physalia_etl.store.posts import posts
from physalia_etl.store.privacy import retention


def enrich(
    store: Store, progress: Progress = no_progress, only: Collection[int] | None = None
) -> int:
    return drain(store, Stage.ENRICH, _enrich_batch, progress, only)


def current_locator(connection: Connection) -> Locator:
    """The gazetteer with the user's own places as they are now."""
    return _locator(own_places.read(connection))


@lru_cache(maxsize=1)
def _locator(places: tuple[OwnPlace, ...]) -> Locator:
    return Locator(places)


def _enrich_batch(connection: Connection, post_ids: list[int]) -> None:
    locator = current_locator(connection)
    answered = answers.read(connection, post_ids)
    kept = retention.kept_enrichments(connection, post_ids)
    rivals = posts.read_rivals(connection, post_ids)
    found = {}
    for post_id, content in posts.read_contents(connection, post_ids).items():
        on_place, on_date = map(answered[post_id].to, (Question.PLACE, Question.DATE))
        place = choose_place(locator, content, on_place, rivals.get(post_id, ()))
        dating = choose_dates(content, place, on_date, rivals.get(post_id, ()))
        old = kept.get(post_id)
        read = old.counts if old else read_counts(content.caption, content.posted_at)
        counts = choose_counts(content, read, answered[post_id].by_question)
        found[post_id] = Enrichment(detect_language(content.caption), place, dating, counts)
        if old:
            # Its caption is gone, so only an answer may replace what was read from it.
            found[post_id] = Enrichment(
                old.language,
                place if on_place else old.place,
                dating if on_date else old.dating,
                counts,
            )
    results.save_enrichments(connection, found)
    queue.enqueue(connection, Stage.FILTER, post_ids)
