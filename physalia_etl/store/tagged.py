"""How many posts carry the hashtags. A browser capture may hold only the home feed."""

import re
import unicodedata
from collections.abc import Collection

from sqlalchemy import Connection, text


def count_tagged(
    connection: Connection, post_ids: Collection[int], tags: Collection[str]
) -> tuple[int, int]:
    """How many of these posts are Instagram's, and how many of those have one of the tags."""
    query = text("SELECT caption FROM post WHERE id = ANY(:ids) AND source = 'instagram'")
    total = tagged = 0
    values = {"ids": list(post_ids)}
    for caption in connection.scalars(query, values, execution_options={"yield_per": 5000}):
        own = re.findall(r"#(\w+)", unicodedata.normalize("NFC", caption or "").lower())
        total += 1
        tagged += any(tag in own for tag in tags)
    return total, tagged
