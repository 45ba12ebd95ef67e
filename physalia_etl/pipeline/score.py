"""The score stage: the active bundle judges the posts whose outcome it can change."""

from sqlalchemy import Connection

from physalia_etl.classify.scorer import Scorer, Subject
from physalia_etl.outcome import Stage
from physalia_etl.pipeline.worker import Progress, drain, no_progress
from physalia_etl.store import bundles, cases, queue, results
from physalia_etl.store.cases import Case
from physalia_etl.store.database import Store
from physalia_etl.store.features import StoredFeatures


def score(store: Store, progress: Progress = no_progress) -> int:
    scorers: dict[str, Scorer] = {}

    def handle(connection: Connection, post_ids: list[int]) -> None:
        bundle = bundles.active(connection, store.settings)
        if bundle.id not in scorers:
            scorers.clear()
            scorers[bundle.id] = Scorer(bundle, store.settings.models, StoredFeatures(store.engine))
        wanted = [case for case in cases.read(connection, post_ids) if case.has_use_for_score()]
        scores = scorers[bundle.id].score_posts([subject_of(store, case) for case in wanted])
        results.save_scores(connection, wanted, scores, bundle.id)
        results.drop_scores(connection, set(post_ids) - {case.post_id for case in wanted})
        queue.enqueue(connection, Stage.LOAD, post_ids)

    return drain(store, Stage.SCORE, handle, progress)


def subject_of(store: Store, case: Case) -> Subject:
    pictures = tuple((sha256, store.photos.path(sha256)) for sha256 in case.own_pictures)
    return Subject(case.caption, pictures)
