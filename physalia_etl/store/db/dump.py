"""The product's rows as `pg_dump` writes them, and loading them back.

Only rows travel. The schema comes from the migrations, so views, grants and a user's own objects
stay as they are, and no statement from a dump is ever run.
"""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import IO

from psycopg2.extensions import make_dsn
from sqlalchemy import Connection, Engine, text

from physalia_etl.errors import OutageError
from physalia_etl.store.db import schema, state, statistics
from physalia_etl.store.db.programs import program_folder

PUBLIC_TABLES = ("collection_effort", "occurrence")
# Values in `state` that belong to one server: a dump leaves them out, and a load keeps them.
SECRET_KEYS = ("analyst_password",)
LOCK_TIMEOUT = "60s"

_COPY = re.compile(rb'COPY (\w+\.\w+) \(([\w", ]+)\) FROM stdin;\n')
_SETVAL = re.compile(rb"SELECT pg_catalog\.setval\('(etl\.\w+)', (\d+), true\);\n")
_ROWS_AT_ONCE = 100
_END_OF_ROWS = b"\\.\n"
_SECRET_ROWS = tuple(f"{key}\t".encode() for key in SECRET_KEYS)
_TABLES = """
    SELECT schemaname || '.' || tablename FROM pg_tables
    WHERE schemaname = 'etl' OR (schemaname = 'public' AND tablename = ANY(:public)) ORDER BY 1"""
_FOREIGN_KEYS = """
    SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
        format('ALTER TABLE %s ADD CONSTRAINT %I %s',
            conrelid::regclass, conname, pg_get_constraintdef(oid))
    FROM pg_constraint WHERE contype = 'f' AND confrelid = ANY(CAST(:tables AS regclass[]))"""
_COLUMNS = """
    SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum) FROM pg_attribute
    WHERE attrelid = CAST(:table AS regclass) AND attnum > 0 AND NOT attisdropped
        AND attgenerated = ''"""
_SETVALS = """
    SELECT format('SELECT pg_catalog.setval(%L, %s, true);', 'etl.' || sequencename, last_value)
    FROM pg_sequences WHERE schemaname = 'etl' AND last_value IS NOT NULL"""
# A sequence ignores a rollback, so it may only ever go up.
_RAISE_SEQUENCE = """
    SELECT setval(sequence, greatest(:last, pg_sequence_last_value(sequence)))
    FROM CAST(:name AS regclass) AS sequence"""


def tables(connection: Connection) -> list[str]:
    return list(connection.scalars(text(_TABLES), {"public": list(PUBLIC_TABLES)}))


def holds_data(connection: Connection) -> bool:
    """Whether the database holds anything that its user could miss."""
    own = ("post", "erased", "own_place", "collection_effort")
    tests = " OR ".join(f"EXISTS (SELECT FROM {table})" for table in own)
    return bool(connection.scalar(text(f"SELECT {tests}")))


def limit_waiting(connection: Connection) -> None:
    """From here on, this transaction gives up on a lock that stays taken."""
    connection.execute(text(f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT}'"))


def lock_out_writers(connection: Connection) -> None:
    limit_waiting(connection)
    connection.execute(text(f"LOCK TABLE {', '.join(tables(connection))} IN EXCLUSIVE MODE"))


def renew_statistics(connection: Connection) -> None:
    # A table cannot be altered while a deferred check on it is pending.
    connection.execute(text("SET CONSTRAINTS ALL IMMEDIATE"))
    for table in tables(connection):
        statistics.renew(connection, table)


def write(connection: Connection, file: IO[bytes]) -> dict[str, int]:
    """Dump what this transaction sees, and return each table's number of rows."""
    snapshot = connection.scalar(text("SELECT pg_export_snapshot()"))
    chosen = ["--table=etl.*", *(f"--table=public.{name}" for name in PUBLIC_TABLES)]
    counts = {}
    with _pg_dump(connection.engine, f"--snapshot={snapshot}", *chosen) as lines:
        for line in lines:
            file.write(line)
            if copy := _COPY.fullmatch(line):
                table = copy[1].decode()
                counts[table] = 0
                for row in _rows(lines):
                    if not (table == "etl.state" and row.startswith(_SECRET_ROWS)):
                        file.write(row)
                        counts[table] += 1
                file.write(_END_OF_ROWS)
    return counts


def load(connection: Connection, file: IO[bytes]) -> Mapping[str, int]:
    """Replace every row with the dump's, and return each table's number of rows.

    The statistics are still those of the old rows: call `renew_statistics` before any other work.
    """
    ours = tables(connection)
    secrets = {key: value for key in SECRET_KEYS if (value := state.read(connection, key))}
    # Checking a key once, at the end, is far quicker than row by row.
    keys = connection.execute(text(_FOREIGN_KEYS), {"tables": ours}).all()
    cursor = connection.connection.cursor()
    cursor.execute("; ".join([*(drop for drop, _ in keys), f"TRUNCATE {', '.join(ours)}"]))
    counts = {}
    for line in file:
        if (copy := _COPY.fullmatch(line)) and (table := copy[1].decode()) in ours:
            cursor.copy_expert(f"COPY {table} ({copy[2].decode()}) FROM STDIN", _Feed(_rows(file)))
            counts[table] = cursor.rowcount
        elif setval := _SETVAL.fullmatch(line):
            values = {"name": setval[1].decode(), "last": int(setval[2])}
            connection.execute(text(_RAISE_SEQUENCE), values)
    cursor.execute("; ".join(add for _, add in keys))
    for key, value in secrets.items():
        state.write(connection, key, value)
    return counts


@contextmanager
def at_revision(connection: Connection, revision: str) -> Iterator[None]:
    """Put an empty, older schema in place of ours, and afterwards undo all that was done.

    Undoing it brings back the grants and the user's own views, which dropping takes with it.
    """
    savepoint = connection.begin_nested()
    try:
        public = ", ".join(f"public.{name}" for name in PUBLIC_TABLES)
        connection.execute(text(f"DROP SCHEMA etl CASCADE; DROP TABLE {public} CASCADE"))
        schema.upgrade(connection, revision)
        yield
    finally:
        savepoint.rollback()


def write_uncommitted(connection: Connection, file: IO[bytes]) -> dict[str, int]:
    """As `write`, but within this transaction, so that no `pg_dump` is needed."""
    cursor = connection.connection.cursor()
    no_secrets = cursor.mogrify("WHERE key <> ALL(%s)", [list(SECRET_KEYS)]).decode()
    counts = {}
    for table in tables(connection):
        columns = connection.scalar(text(_COLUMNS), {"table": table})
        file.write(f"COPY {table} ({columns}) FROM stdin;\n".encode())
        chosen = no_secrets if table == "etl.state" else ""
        cursor.copy_expert(f"COPY (SELECT {columns} FROM {table} {chosen}) TO STDOUT", file)
        counts[table] = cursor.rowcount
        file.write(_END_OF_ROWS)
    file.writelines(f"{line}\n".encode() for line in connection.scalars(text(_SETVALS)))
    return counts


def _rows(lines: Iterator[bytes]) -> Iterator[bytes]:
    return takewhile(_END_OF_ROWS.__ne__, lines)


@dataclass(frozen=True, slots=True)
class _Feed:
    """Rows in the guise of the file that `copy_expert` wants."""

    rows: Iterator[bytes]

    def read(self, size: int) -> bytes:
        return b"".join(islice(self.rows, _ROWS_AT_ONCE))

    readline = read


@contextmanager
def _pg_dump(engine: Engine, *options: str) -> Iterator[IO[bytes]]:
    _, settings = engine.dialect.create_connect_args(engine.url)
    # Other local users can read a command line, but not an environment.
    public = {name: value for name, value in settings.items() if "password" not in name}
    password = {"PGPASSWORD": settings["password"]} if "password" in settings else {}
    line = [str(program_folder() / "pg_dump"), f"--dbname={make_dsn(**public)}", *options]
    with tempfile.TemporaryFile() as errors:
        with subprocess.Popen(
            [*line, "--data-only", "--encoding=UTF8", "--no-password"],
            stdout=subprocess.PIPE,
            stderr=errors,
            env=os.environ | password,
        ) as process:
            assert process.stdout
            yield process.stdout
        if process.returncode:
            errors.seek(0)
            cause = " ".join(errors.read().decode(errors="replace").split())
            raise OutageError(
                f"No backup was made: {cause} Check the server, and that the Postgres programs "
                "installed here are at least as new as it is."
            )
