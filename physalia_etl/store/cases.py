"""Everything that is known about a post, gathered for the outcome rule."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Connection, Row, text

from physalia_etl.evidence import DateRange, Place, PlaceKind, Question, Score, Verdict
from physalia_etl.outcome import Decision, Facts, Outcome, Stage, decide
from physalia_etl.store import answers
from physalia_etl.store.answers import Answers

PLACE = TypeAdapter(Place)
_SCORE = TypeAdapter(Score)

_QUERY = """
    SELECT post.id, post.source, post.source_id, post.occurrence_id::text, post.caption,
        post.scientific_name, post.licence, enrichment.place, event_date, event_date_end,
        to_jsonb(scored) AS score,
        EXISTS (SELECT FROM pruned_post WHERE post_id = post.id OFFSET 0) AS is_pruned,
        (SELECT min(stage)::text FROM work WHERE post_id = post.id AND is_set_aside
            AND stage <> 'load') AS failing_stage,
        (SELECT jsonb_object_agg(sha256, is_original_erased OR EXISTS (
                SELECT FROM shared_picture AS shared WHERE shared.post_id = post.id
                    AND shared.sha256 = held.sha256 AND is_other_earlier))
            FROM post_picture AS held WHERE post_id = post.id) AS pictures,
        enrichment.place ->> 'kind' = 'none' AND EXISTS (
            SELECT FROM shared_picture AS shared
            JOIN enrichment AS repost ON repost.post_id = other_id
            WHERE shared.post_id = post.id AND NOT is_other_earlier
                AND repost.place ->> 'kind' IN ('coast', 'hint', 'conflict')) AS has_placed_repost,
        (SELECT jsonb_object_agg(earlier_id, CASE WHEN outcome = 'accepted' THEN earlier.place END)
            FROM report_match
            LEFT JOIN decision ON decision.post_id = earlier_id
            LEFT JOIN enrichment AS earlier ON earlier.post_id = earlier_id
            WHERE report_match.post_id = post.id) AS earlier_reports
    FROM post
    LEFT JOIN enrichment ON enrichment.post_id = post.id
    LEFT JOIN score AS scored ON scored.post_id = post.id
    WHERE post.id = ANY(:ids)
    ORDER BY post.posted_at NULLS LAST, post.source, post.source_id"""


@dataclass(frozen=True, slots=True)
class StoredScore:
    score: Score
    model_version: str
    input_hash: str


@dataclass(frozen=True, slots=True)
class Case:
    """`pictures` says of each picture whether an earlier post showed it.

    `earlier_reports` are the author's look-alike posts of the days before, each with its place if
    it is accepted. A post `is_pruned` if retention took its caption or a picture's file.
    """

    post_id: int
    source: str
    source_id: str
    occurrence_id: str
    caption: str | None
    scientific_name: str | None
    licence: str | None
    place: Place | None
    dates: DateRange | None
    pictures: Mapping[str, bool]
    has_placed_repost: bool
    earlier_reports: Mapping[int, Place | None]
    stored_score: StoredScore | None
    failing_stage: Stage | None
    answers: Answers
    is_pruned: bool = False

    @property
    def own_pictures(self) -> list[str]:
        """The pictures that are not reposts: all of them, if a person says that it is no copy."""
        is_original = self.answers.verdict(Question.DUPLICATE) == Verdict.NO
        return sorted(sha for sha, is_seen in self.pictures.items() if is_original or not is_seen)

    @property
    def input_hash(self) -> str:
        parts = [*self.own_pictures, self.caption or ""]
        return hashlib.sha256("\0".join(parts).encode()).hexdigest()

    def score(self, model_version: str) -> Score | None:
        """The stored score, unless another bundle, caption or set of pictures gave it."""
        if self.is_pruned:
            return self._last_score()
        stored = self.stored_score
        if stored and (stored.model_version, stored.input_hash) == (model_version, self.input_hash):
            return stored.score
        return None

    def _last_score(self) -> Score:
        """A pruned post cannot be scored again, so where its score no longer fits it is unsure."""
        last = self.stored_score.score if self.stored_score else Score(Verdict.UNSURE)
        pictures = self.pictures if last.verdict == Verdict.NO else self.own_pictures
        fits = last.best_picture in pictures or not self.pictures
        return last if fits else Score(Verdict.UNSURE)

    def facts(self, model_version: str) -> Facts:
        duplicate = self.answers.verdict(Question.DUPLICATE)
        place = self.place.kind if self.place else None
        if self.has_placed_repost and not self.answers.to(Question.PLACE):
            place = PlaceKind.HINT
        reported = filter(None, self.earlier_reports.values())
        return Facts(
            place=place,
            has_date=self.dates is not None,
            has_picture=bool(self.pictures),
            score=self.score(model_version),
            animal_answer=self.answers.animal,
            is_rejected_by_person=self.answers.verdict(Question.REJECT) == Verdict.YES,
            is_repost=duplicate == Verdict.YES or bool(self.pictures and not self.own_pictures),
            is_same_report=duplicate is None
            and any(self.place and self.place.is_same_as(earlier) for earlier in reported),
            failing_stage=self.failing_stage,
        )

    def decision(self, model_version: str) -> Decision:
        return decide(self.facts(model_version))

    def has_use_for_score(self) -> bool:
        """Whether a score could change the outcome, or would be shown with a post that is kept."""
        if self.is_pruned:
            return False
        decision = decide(replace(self.facts(model_version=""), score=None))
        if decision.outcome in (Outcome.ACCEPTED, Outcome.REVIEW):
            return bool(self.pictures) and not self.failing_stage
        return (decision.outcome, decision.reason) == (Outcome.PENDING, Stage.SCORE)

    def has_idle_score(self) -> bool:
        """Whether it has a score only because the evidence that spares it one came late.

        A reviewed post keeps its score, so that undoing the answer takes effect at once.
        """
        is_kept = self.is_pruned or self.answers.reviewed or self.failing_stage
        return bool(self.stored_score) and not (is_kept or self.has_use_for_score())

    def lacks_score(self, model_version: str) -> bool:
        return self.score(model_version) is None and self.has_use_for_score()


def read(connection: Connection, post_ids: Collection[int]) -> list[Case]:
    """The posts' cases, the earliest post first."""
    answered = answers.read(connection, post_ids)
    rows = connection.execute(text(_QUERY), {"ids": list(post_ids)})
    return [_case(row, answered[row.id]) for row in rows]


def _case(row: Row[*tuple[Any, ...]], answered: Answers) -> Case:
    score = row.score and StoredScore(
        _SCORE.validate_python(row.score), row.score["model_version"], row.score["input_hash"]
    )
    return Case(
        post_id=row.id,
        source=row.source,
        source_id=row.source_id,
        occurrence_id=row.occurrence_id,
        caption=row.caption,
        scientific_name=row.scientific_name,
        licence=row.licence,
        place=row.place and PLACE.validate_python(row.place),
        dates=row.event_date and DateRange(row.event_date, row.event_date_end),
        pictures=row.pictures or {},
        has_placed_repost=bool(row.has_placed_repost),
        earlier_reports={
            int(post_id): place and PLACE.validate_python(place)
            for post_id, place in (row.earlier_reports or {}).items()
        },
        stored_score=score,
        failing_stage=row.failing_stage and Stage(row.failing_stage),
        answers=answered,
        is_pruned=row.is_pruned,
    )
