"""Posts that may report the same sighting as another, and which is whose duplicate."""

from enum import StrEnum

from sqlalchemy import Connection, text

from physalia_etl.store.relations import SAME_REPORT_DAYS


class Likeness(StrEnum):
    MERGED = "merged"
    PICTURE = "picture"
    WORDS = "words"
    NEARBY = "nearby"


def of(connection: Connection, post_id: int, limit: int) -> dict[int, Likeness]:
    """The other posts worth seeing beside this one, the strongest likeness first."""
    query = """
        SELECT other_id, min(strength) FROM (
            SELECT (value ->> 'original_id')::bigint AS other_id, 0 AS strength
            FROM standing_answer WHERE post_id = :id AND question = 'duplicate'
            UNION ALL SELECT post_id, 0 FROM standing_answer
            WHERE question = 'duplicate' AND (value ->> 'original_id')::bigint = :id
            UNION ALL SELECT other_id, 1 FROM shared_picture WHERE post_id = :id
            UNION ALL SELECT earlier_id, 2 FROM report_match WHERE post_id = :id
            UNION ALL SELECT post_id, 2 FROM report_match WHERE earlier_id = :id
            UNION ALL SELECT other.post_id, 3 FROM enrichment AS own
            JOIN enrichment AS other ON other.ibge_code = own.ibge_code
                AND other.event_date BETWEEN own.event_date - :days AND own.event_date + :days
            JOIN decision ON decision.post_id = other.post_id AND outcome IN ('accepted', 'review')
            WHERE own.post_id = :id) AS alike
        JOIN post ON post.id = other_id WHERE other_id <> :id
        GROUP BY other_id, posted_at ORDER BY 2, posted_at, other_id LIMIT :limit"""
    values = {"id": post_id, "days": SAME_REPORT_DAYS, "limit": limit}
    rows = connection.execute(text(query), values)
    return {other_id: list(Likeness)[strength] for other_id, strength in rows}


def earlier_matches(connection: Connection, post_id: int) -> set[int]:
    """The posts of which the machine may take this one for a duplicate."""
    query = """
        SELECT other_id FROM shared_picture WHERE post_id = :id AND is_other_earlier
        UNION SELECT earlier_id FROM report_match WHERE post_id = :id"""
    return set(connection.scalars(text(query), {"id": post_id}))
