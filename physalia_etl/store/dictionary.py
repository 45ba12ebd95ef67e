"""The columns of `occurrence`, as the database itself describes them."""

from typing import NamedTuple

from sqlalchemy import Connection, text

from physalia_etl.store.occurrences import Occurrence


class Column(NamedTuple):
    """`type` is text, date, integer or real."""

    name: str
    type: str
    description: str


def occurrence_columns(connection: Connection) -> list[Column]:
    query = """
        SELECT attname, CASE atttypid::regtype::text WHEN 'date' THEN 'date'
                WHEN 'integer' THEN 'integer' WHEN 'double precision' THEN 'real' ELSE 'text' END,
            col_description(attrelid, attnum)
        FROM pg_attribute WHERE attrelid = 'public.occurrence'::regclass"""
    found = {row.attname: Column(*row) for row in connection.execute(text(query))}
    return [found[name] for name in Occurrence._fields]
