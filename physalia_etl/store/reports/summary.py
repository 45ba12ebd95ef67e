"""Counts and details that tell a user how things stand."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection, text

from physalia_etl.evidence import Answer, Evidence
from physalia_etl.store.duplicates import related_posts
from physalia_etl.store.evidence import answers
from physalia_etl.store.evidence.cases import EVIDENCE


@dataclass(frozen=True, slots=True)
class Failure:
    source_id: str
    stage: str
    error: str


@dataclass(frozen=True, slots=True)
class PostNotes:
    """What `explain` shows beside a post's case. `originals` showed its pictures first."""

    outcome: str
    reason: str
    language: str | None
    date_evidence: Evidence
    originals: list[str]
    earlier_reports: list[str]
    missing_pictures: list[str | None]
    queued: list[str]


@dataclass(frozen=True, slots=True)
class GivenAnswer:
    reviewer: str
    answered_at: datetime
    value: Answer


def outcome_counts(
    connection: Connection, post_ids: Collection[int] | None = None
) -> dict[tuple[str, str], int]:
    """How many posts, of these or of all, have each outcome and reason."""
    among = (
        "" if post_ids is None else "JOIN unnest(CAST(:ids AS bigint[])) AS post_id USING (post_id)"
    )
    query = (
        f"SELECT outcome, reason, count(*) FROM current_outcome {among} GROUP BY 1, 2 ORDER BY 1, 2"
    )
    rows = connection.execute(text(query), {"ids": list(post_ids or ())})
    return {(outcome, reason): count for outcome, reason, count in rows}


def failures(connection: Connection, limit: int) -> list[Failure]:
    query = """
        SELECT source_id, stage::text, last_error FROM work JOIN post ON post.id = post_id
        WHERE is_set_aside ORDER BY post_id LIMIT :limit"""
    return [Failure(*row) for row in connection.execute(text(query), {"limit": limit})]


def notes_on(connection: Connection, post_id: int) -> PostNotes:
    query = """
        SELECT outcome, reason, language, date_evidence,
            ARRAY(SELECT source_id FROM post WHERE id = ANY(:originals)
                ORDER BY posting_order(post)),
            ARRAY(SELECT source_id FROM report_match JOIN post ON post.id = earlier_id
                WHERE post_id = :id),
            ARRAY(SELECT cause FROM picture_link WHERE post_id = :id),
            ARRAY(SELECT concat_ws(': ', stage, last_error) FROM work WHERE post_id = :id)
        FROM current_outcome LEFT JOIN enrichment USING (post_id) WHERE post_id = :id"""
    originals = list(related_posts.originals(connection, post_id))
    row = connection.execute(text(query), {"id": post_id, "originals": originals}).one()
    notes = PostNotes(*row)
    return replace(notes, date_evidence=EVIDENCE.validate_python(row.date_evidence or ()))


def answers_on(connection: Connection, post_id: int) -> list[GivenAnswer]:
    query = """
        SELECT reviewer, answered_at, value FROM standing_answer
        WHERE post_id = :id ORDER BY id"""
    rows = connection.execute(text(query), {"id": post_id})
    return [GivenAnswer(row.reviewer, row.answered_at, answers.parse(row.value)) for row in rows]
