"""The datasets, and the files, folders and live sources that their copies came from."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, text

from physalia_etl.copies.merging import DatasetKind
from physalia_etl.errors import UserError
from physalia_etl.store.db.statements import insert
from physalia_etl.store.posts.unreadable import stored_path


@dataclass(frozen=True, slots=True)
class Origin:
    """Where copies come from. Without a `name`, one that is new gets a neutral dataset.

    That is called after the `word`, and is shared by the origins that have the same `group`.
    """

    key: str
    path: str | None = None
    name: str | None = None
    kind: DatasetKind = DatasetKind.NAMED
    word: str = ""
    group: str = ""


@dataclass(frozen=True, slots=True)
class Dataset:
    name: str
    kind: DatasetKind


@dataclass(frozen=True, slots=True)
class Summary:
    """`counts` are of its posts, its records and its posts to review."""

    name: str
    created_at: datetime
    counts: list[int]
    paths: list[str]


_NEXT_NUMBER = """
    SELECT coalesce(max(substring(name FROM '-([0-9]{1,9})$')::integer), 0) + 1 FROM dataset
    WHERE name ~ ('^' || :word || '-[0-9]{1,9}$')"""


def find(connection: Connection, name: str) -> Dataset | None:
    """Letter case does not count."""
    rows = connection.execute(text("SELECT name, kind FROM dataset"))
    wanted = name.strip().casefold()
    return next((Dataset(n, DatasetKind(k)) for n, k in rows if n.casefold() == wanted), None)


def named(connection: Connection, name: str) -> Dataset:
    if found := find(connection, name):
        return found
    raise UserError(f"No dataset is called {name!r}. `physalia-etl imports` lists them.")


def enter(connection: Connection, origin: Origin) -> Dataset:
    """The origin's dataset, after adding whichever is new. The caller holds the `collect` lock."""
    dataset = of_origin(connection, origin)
    if dataset is None:
        number = connection.scalar(text(_NEXT_NUMBER), {"word": origin.word})
        kind = origin.kind if origin.name else DatasetKind.NEUTRAL
        dataset = Dataset(origin.name or f"{origin.word}-{number}", kind)
        key = None if origin.name else origin.group
        insert(connection, "dataset", [{"name": dataset.name, "kind": kind, "key": key}])
    row = {"key": origin.key, "path": origin.path and stored_path(origin.path)}
    insert(connection, "origin", [row | {"dataset": dataset.name}], replace_on=["key"])
    return dataset


def of_origin(connection: Connection, origin: Origin) -> Dataset | None:
    """The dataset that it would join, if that is stored."""
    if origin.name:
        return find(connection, origin.name)
    query = """
        SELECT name, kind FROM dataset WHERE name = coalesce(
            (SELECT dataset FROM origin WHERE key = :key),
            (SELECT name FROM dataset WHERE key = :group))"""
    row = connection.execute(text(query), {"key": origin.key, "group": origin.group}).first()
    return Dataset(row.name, DatasetKind(row.kind)) if row else None


def drop_empty(connection: Connection) -> None:
    """Forget the paths and names that have no copy left. The caller holds the `collect` lock."""
    is_empty = "NOT EXISTS (SELECT FROM post_copy WHERE origin = key)"
    statement = f"""
        DELETE FROM origin WHERE {is_empty} AND key NOT IN (SELECT origin FROM erased_row);
        UPDATE origin SET path = NULL WHERE path IS NOT NULL AND {is_empty};
        DELETE FROM dataset WHERE NOT EXISTS (SELECT FROM post_copy WHERE dataset = name)"""
    connection.execute(text(statement))


def summaries(connection: Connection) -> list[Summary]:
    """A post counts in each dataset that holds a copy of it."""
    query = """
        SELECT name, created_at, ARRAY[count(*), count(*) FILTER (WHERE outcome = 'accepted'),
            count(*) FILTER (WHERE outcome = 'review')]
        FROM dataset JOIN (SELECT DISTINCT dataset, post_id FROM post_copy) AS held
            ON held.dataset = name
        LEFT JOIN decision USING (post_id) GROUP BY name ORDER BY created_at, name"""
    return [
        Summary(name, created_at, counts, paths_of(connection, name))
        for name, created_at, counts in connection.execute(text(query))
    ]


def paths_of(connection: Connection, name: str) -> list[str]:
    query = """
        SELECT path FROM origin WHERE path IS NOT NULL
            AND EXISTS (SELECT FROM post_copy WHERE origin = key AND post_copy.dataset = :name)
        ORDER BY path"""
    return list(connection.scalars(text(query), {"name": name}))


def posts_in(connection: Connection, name: str) -> dict[int, bool]:
    """Each of the dataset's posts, and whether another dataset has it too."""
    query = """
        SELECT post_id, bool_or(dataset <> :name) FROM post_copy
        WHERE post_id IN (SELECT post_id FROM post_copy WHERE dataset = :name) GROUP BY post_id"""
    return {row[0]: row[1] for row in connection.execute(text(query), {"name": name})}


def remove(connection: Connection, name: str) -> None:
    """Remove its copies, its column maps, its refusals, and how far a live one was read."""
    statement = """
        DELETE FROM post_copy WHERE dataset = :name;
        DELETE FROM column_map USING origin WHERE key = origin AND dataset = :name;
        DELETE FROM checkpoint WHERE source = :name;
        DELETE FROM unreadable_record WHERE EXISTS (
            SELECT FROM unnest(CAST(:paths AS text[])) AS path,
                coalesce(imported_path, file) AS noted
            WHERE path IN (noted, regexp_replace(noted, '/[^/]*$', '')))"""
    connection.execute(text(statement), {"name": name, "paths": paths_of(connection, name)})
