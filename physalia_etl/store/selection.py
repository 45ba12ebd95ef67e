"""Choosing stored posts by their days, shortcodes and hashtags."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from sqlalchemy import Connection, text

from physalia_etl.errors import UserError
from physalia_etl.store import posts

_IN_RANGE = """
    SELECT id, CASE WHEN :wants_caption THEN caption END
    FROM post LEFT JOIN enrichment ON post_id = id,
        daterange(CAST(:since AS date), CAST(:until AS date), '[]') AS days
    WHERE lower_inf(days) AND upper_inf(days)
        OR days @> (posted_at AT TIME ZONE 'America/Sao_Paulo')::date
        OR event_date IS NOT NULL AND days && daterange(event_date, event_date_end, '[]')
    ORDER BY id"""


@dataclass(frozen=True, slots=True)
class Selection:
    """A post must fit each part that is given, so an empty selection takes every post.

    The days, both included, are matched against the posting day and the sighting's days.
    """

    since: date | None = None
    until: date | None = None
    shortcodes: Sequence[str] = ()
    hashtags: Sequence[str] = ()


def find(connection: Connection, selection: Selection) -> list[int]:
    if selection.since and selection.until and selection.since > selection.until:
        raise UserError(
            f"The first day, {selection.since}, is after the last, {selection.until}. Swap them."
        )
    tags = {_folded(tag) for tag in _split(selection.hashtags, r"[\s,;#]+")}
    names = _split(selection.shortcodes, r"[\s,;]+")
    named = {post_id for name in names for post_id in _named(connection, name)}
    values = {"since": selection.since, "until": selection.until, "wants_caption": bool(tags)}
    return [
        post_id
        for post_id, caption in connection.execute(text(_IN_RANGE), values)
        if (not names or post_id in named)
        and (not tags or tags.intersection(re.findall(r"#(\w+)", _folded(caption or ""))))
    ]


def _split(entries: Sequence[str], separators: str) -> list[str]:
    """People paste several names on one line."""
    names = [name for entry in entries for name in re.split(separators, entry) if name]
    if not names and (written := "".join(entries).strip()):
        raise UserError(f"{written!r} names no shortcode or hashtag. Write one, or leave it empty.")
    return names


def _named(connection: Connection, name: str) -> Sequence[int]:
    try:
        return posts.find(connection, name)
    except ValueError:
        raise UserError(f"{name!r} is neither a shortcode nor a link. Copy it again.") from None


def _folded(words: str) -> str:
    return unicodedata.normalize("NFC", words.casefold())
