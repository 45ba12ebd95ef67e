"""How posts bear on each other: shared pictures, and repeated reports by one author."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, text

from physalia_etl.store.statements import insert

SAME_REPORT_DAYS = 3


@dataclass(frozen=True, slots=True)
class ReportPair:
    post_id: int
    earlier_id: int


def pictures_of(connection: Connection, post_ids: Collection[int]) -> Sequence[str]:
    query = "SELECT DISTINCT sha256 FROM post_picture WHERE post_id = ANY(:ids) ORDER BY sha256"
    return connection.scalars(text(query), {"ids": list(post_ids)}).all()


def neighbours(connection: Connection, post_ids: Collection[int]) -> set[int]:
    """The other posts whose outcome can depend on these."""
    query = """
        SELECT other_id FROM shared_picture WHERE post_id = ANY(:ids)
        UNION SELECT post_id FROM report_match WHERE earlier_id = ANY(:ids)"""
    return set(connection.scalars(text(query), {"ids": list(post_ids)})) - set(post_ids)


def later_reports(connection: Connection, post_ids: Collection[int]) -> set[int]:
    query = text("SELECT post_id FROM report_match WHERE earlier_id = ANY(:ids)")
    return set(connection.scalars(query, {"ids": list(post_ids)}))


def report_candidates(connection: Connection, post_ids: Collection[int]) -> set[ReportPair]:
    """Pairs of one of these posts and another by its author, at most three days apart."""
    by_author = """
        SELECT * FROM post AS other
        WHERE other.{column} = post.{column} AND other.id <> post.id AND other.caption IS NOT NULL
            AND other.posted_at BETWEEN post.posted_at - make_interval(days => :days)
                AND post.posted_at + make_interval(days => :days)"""
    query = f"""
        SELECT post.id, other.id,
            (other.posted_at, other.source_id) < (post.posted_at, post.source_id)
        FROM post CROSS JOIN LATERAL (
            {by_author.format(column="author_id")}
            UNION ALL {by_author.format(column="author_handle")}) AS other
        WHERE post.id = ANY(:ids) AND post.caption IS NOT NULL"""
    rows = connection.execute(text(query), {"ids": list(post_ids), "days": SAME_REPORT_DAYS})
    return {
        ReportPair(post, other) if is_other_earlier else ReportPair(other, post)
        for post, other, is_other_earlier in rows
    }


def replace_reports(
    connection: Connection, post_ids: Collection[int], pairs: Collection[ReportPair]
) -> None:
    statement = "DELETE FROM report_match WHERE post_id = ANY(:ids) OR earlier_id = ANY(:ids)"
    connection.execute(text(statement), {"ids": list(post_ids)})
    rows = [{"post_id": pair.post_id, "earlier_id": pair.earlier_id} for pair in pairs]
    insert(connection, "report_match", rows)
