"""How far each tag has been read."""

from dataclasses import asdict, dataclass, fields, replace
from datetime import datetime

from sqlalchemy import Connection, text

from physalia_etl.store.db.statements import insert


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """The comments of the table `checkpoint` say what each field is."""

    complete_until: datetime
    has_passed: bool = False
    newest_read: datetime | None = None
    passed_at: datetime | None = None
    hashtag_id: str | None = None
    read_since: datetime | None = None
    # These describe an unfinished pass.
    route: str | None = None
    resume_after: str | None = None
    newest_seen: datetime | None = None
    old_in_a_row: int = 0

    def from_the_top(self) -> "Checkpoint":
        return replace(self, route=None, resume_after=None, newest_seen=None, old_in_a_row=0)


def read(connection: Connection, source: str, tag: str) -> Checkpoint | None:
    columns = ", ".join(field.name for field in fields(Checkpoint))
    query = text(f"SELECT {columns} FROM checkpoint WHERE source = :source AND tag = :tag")
    row = connection.execute(query, {"source": source, "tag": tag}).first()
    return Checkpoint(*row) if row else None


def write(connection: Connection, source: str, tag: str, checkpoint: Checkpoint) -> None:
    row = {"source": source, "tag": tag, **asdict(checkpoint)}
    insert(connection, "checkpoint", [row], replace_on=["source", "tag"])


def stored_ids(connection: Connection, source: str) -> list[str]:
    """The ids, at the source, of the posts whose changes a pass must follow.

    A short one with no time of revision is a row's number, in a sheet that passed for an export.
    """
    query = text("""
        SELECT source_id FROM post
        WHERE source = :source AND (revised_at IS NOT NULL OR length(source_id) > 4) ORDER BY id""")
    return list(connection.scalars(query, {"source": source}))
