"""Renewing the planner's statistics, which quote sampled values even after their rows are gone.

A table's owner cannot delete statistics, and `ANALYZE` keeps the old ones wherever it finds nothing
to sample: in an empty table, an empty partial index, or a column that it was told to pass over.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, text

# With OFFSET 0, only the statistics of this table and its indexes are read.
_QUOTING = """
    WITH target (id) AS (SELECT CAST(:table AS regclass)), quoting AS (
        SELECT pg_class.oid AS relation, attname
        FROM (TABLE target UNION ALL SELECT indexrelid FROM pg_index, target WHERE indrelid = id)
            AS own
        JOIN pg_class ON pg_class.oid = id JOIN pg_namespace ON pg_namespace.oid = relnamespace
        CROSS JOIN LATERAL (
            SELECT attname FROM pg_stats WHERE schemaname = nspname AND tablename = relname
                AND num_nonnulls(most_common_vals, histogram_bounds, most_common_elems) > 0
            OFFSET 0) AS quoted)"""
_IS_QUOTED = f"{_QUOTING} SELECT EXISTS (SELECT FROM quoting, target WHERE relation = id)"

# Each of these gives pairs of statements: one for before `ANALYZE`, and one that undoes it.
_PARTIAL_INDEXES = f"""{_QUOTING}
    SELECT format('DROP INDEX %s', indexrelid::regclass), pg_get_indexdef(indexrelid)
    FROM pg_index, target
    WHERE indrelid = id AND indpred IS NOT NULL AND indexrelid IN (SELECT relation FROM quoting)"""
_PASSED_OVER = f"""{_QUOTING}
    SELECT format('ALTER TABLE %s ALTER %I SET STATISTICS 1', id, attname),
        format('ALTER TABLE %s ALTER %I SET STATISTICS 0', id, attname)
    FROM quoting JOIN pg_attribute USING (attname), target
    WHERE relation = id AND attrelid = id AND attstattarget = 0"""
_RULES = """
    WITH target (id) AS (SELECT CAST(:table AS regclass))
    SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', id, conname),
        format('ALTER TABLE %s ADD CONSTRAINT %I %s', id, conname, pg_get_constraintdef(oid))
    FROM pg_constraint, target WHERE conrelid = id AND contype IN ('c', 'f')
    UNION ALL
    SELECT format('ALTER TABLE %s ALTER %I DROP NOT NULL', id, attname),
        format('ALTER TABLE %s ALTER %I SET NOT NULL', id, attname)
    FROM pg_attribute, target WHERE attrelid = id AND attnotnull AND attgenerated <> ''
    UNION ALL
    SELECT format('ALTER TABLE %s DISABLE TRIGGER %I', id, tgname),
        format('ALTER TABLE %s ENABLE TRIGGER %I', id, tgname)
    FROM pg_trigger, target WHERE tgrelid = id AND NOT tgisinternal AND tgenabled = 'O'"""
_BLANK_ROW = """
    SELECT format('INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE VALUES (%s)', attrelid::regclass,
            string_agg(quote_ident(attname), ', '), string_agg(quote_nullable(CASE
                WHEN NOT attnotnull THEN NULL
                WHEN typname = 'uuid' THEN repeat('0', 32)
                WHEN typcategory = 'A' THEN '{}'
                WHEN typcategory = 'D' THEN '2000-01-01 00:00'
                WHEN typcategory = 'R' THEN 'empty'
                WHEN typcategory = 'E' THEN
                    (SELECT min(enumlabel::text) FROM pg_enum WHERE enumtypid = atttypid)
                ELSE '0' END), ', ')),
        format('DELETE FROM %s', attrelid::regclass)
    FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
    WHERE attrelid = CAST(:table AS regclass) AND attnum > 0 AND attgenerated = ''
    GROUP BY attrelid"""


def renew(connection: Connection, table: str) -> None:
    """Afterwards the table's statistics quote only rows that it holds now."""
    with _meanwhile(connection, table, _PARTIAL_INDEXES):
        pass  # An index's statistics go when it is dropped.
    with _meanwhile(connection, table, _PASSED_OVER):
        _run(connection, f"ANALYZE {table}")
        if not _is_empty(connection, table) or not connection.scalar(
            text(_IS_QUOTED), {"table": table}
        ):
            return
        _run(connection, f"LOCK TABLE {table}")
        if not _is_empty(connection, table):
            _run(connection, f"ANALYZE {table}")
            return
        with _meanwhile(connection, table, _RULES), _meanwhile(connection, table, _BLANK_ROW):
            _run(connection, f"ANALYZE {table}")


def _is_empty(connection: Connection, table: str) -> bool:
    return not connection.scalar(text(f"SELECT EXISTS (TABLE {table})"))


@contextmanager
def _meanwhile(connection: Connection, table: str, pairs: str) -> Iterator[None]:
    """No other transaction sees the change, and an error rolls it back."""
    found = connection.execute(text(pairs), {"table": table}).all()
    for change, _ in found:
        _run(connection, change)
    yield
    for _, undo in found:
        _run(connection, undo)


def _run(connection: Connection, statement: str) -> None:
    connection.exec_driver_sql(statement, execution_options={"no_parameters": True})
