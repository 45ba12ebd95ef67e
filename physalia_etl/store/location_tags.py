"""The posts that share a location tag."""

from collections.abc import Sequence

from sqlalchemy import Connection, text

from physalia_etl.evidence import Geotag
from physalia_etl.places.own import OwnPlace, tag_keys

# An observer's own point is never corrected by its name.
_IS_TAG = "geotag ->> 'accuracy_m' IS NULL"


def posts_under(connection: Connection, fix: OwnPlace) -> Sequence[int]:
    """The posts that a fix of a tag reaches: by its id, or else by any spelling of its name."""
    field, values = "tag_id", [fix.tag_id]
    if not fix.tag_id:
        names = connection.scalars(text("SELECT DISTINCT geotag ->> 'name' FROM post"))
        field, values = "name", [name for name in names if fix.key in tag_keys(Geotag(name))]
    query = f"SELECT id FROM post WHERE geotag ->> '{field}' = ANY(:values) AND {_IS_TAG}"
    return connection.scalars(text(query), {"values": values}).all()
