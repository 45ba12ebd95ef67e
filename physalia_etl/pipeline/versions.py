"""Queueing stored posts again when what judged them has changed."""

from importlib.metadata import version

from physalia_etl.classify.base_models import has_second_look
from physalia_etl.outcome import Stage
from physalia_etl.places import gazetteer
from physalia_etl.store import bundles, leftovers, posts, queue, results, state
from physalia_etl.store.database import Store


def catch_up(store: Store) -> None:
    """Queue the work that a new release, gazetteer, bundle or second-look model calls for."""
    leftovers.sweep_photos(store)
    with store.engine.begin() as connection:
        queue.retry_set_aside(connection)
        bundle = bundles.active(connection, store.settings)
        if state.write(
            connection, "enriched_with", f"{version('physalia-etl')} {gazetteer.version()}"
        ):
            queue.enqueue(connection, Stage.ENRICH, posts.all_ids(connection))
        if state.write(connection, "scored_with", bundle.id):
            queue.enqueue(connection, Stage.SCORE, results.scored_by_others(connection, bundle.id))
        waiting = results.lacking_second_look(connection)
    if waiting and has_second_look(bundle, store.settings.models):
        with store.engine.begin() as connection:
            queue.enqueue(connection, Stage.SCORE, waiting)
