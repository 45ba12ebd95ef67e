"""Sending stored posts through the stages again. Answers and occurrence ids stay as they are."""

from physalia_etl.errors import UserError
from physalia_etl.outcome import Stage
from physalia_etl.store import queue, selection
from physalia_etl.store.database import Store
from physalia_etl.store.selection import PostSelection

STAGES = (Stage.ENRICH, Stage.FILTER, Stage.SCORE, Stage.LOAD)


def requeue(store: Store, wanted: PostSelection, first_stage: Stage) -> list[int]:
    """Queue the selected posts for this stage and each one after it, and return them."""
    with store.engine.begin() as connection:
        post_ids = selection.find(connection, wanted)
        if not post_ids:
            raise UserError(
                "No stored post fits all of the days, shortcodes and hashtags given, so nothing "
                "was rerun. Widen the selection."
            )
        for stage in STAGES[STAGES.index(first_stage) :]:
            queue.enqueue(connection, stage, post_ids)
    return post_ids
