"""Collecting from every live source in turn."""

from collections.abc import Iterator

from physalia_etl.pipeline.details import fetch_details
from physalia_etl.pipeline.hashtags import collect_hashtag
from physalia_etl.pipeline.inaturalist import collect_inaturalist
from physalia_etl.pipeline.instagram_access import instagram_lacks
from physalia_etl.pipeline.visit import INSTAGRAM, Collected
from physalia_etl.store.database import Store
from physalia_etl.store.effort import Status


def collect_live(store: Store) -> Iterator[Collected]:
    """Yield each visit's result as it ends. One that fails does not keep the others from theirs."""
    if lack := instagram_lacks(store.settings):
        fetch_details(store)  # Makes no request, but lets long-pending posts be judged.
        yield Collected(INSTAGRAM, "", Status.NOT_SET_UP, lack)
    else:
        for tag in store.settings.instagram.hashtags:
            yield collect_hashtag(store, tag)
        yield fetch_details(store)
    yield collect_inaturalist(store)
