"""The read-only role for psql, R and QGIS, which sees no personal data.

Roles belong to a server, not to a database, and not every user may create them. So this is done on
request and not by a migration.
"""

import secrets
from dataclasses import dataclass, field
from typing import Any

from psycopg2 import sql
from psycopg2.errors import InsufficientPrivilege
from psycopg2.extensions import encrypt_password
from sqlalchemy import Connection, Engine, text

from physalia_etl.errors import UserError
from physalia_etl.store.db import state
from physalia_etl.store.db.statements import lock, name_beside

# `post_outcome` is left out, since a shortcode leads to its author.
READABLE = (
    "occurrence",
    "sting_report",
    "counted_sting",
    "survey",
    "event",
    "month_by_state",
    "by_municipality",
    "funnel",
    "effort_by_month",
    "collection_effort",
)
_ROLE_COMMENT = "Read-only analyst, made by physalia-etl."
_PASSWORD = "analyst_password"


@dataclass(frozen=True, slots=True)
class Analyst:
    """`password` is None for a role that the server's administrator made."""

    role: str
    password: str | None = field(repr=False)


def grant_access(engine: Engine, *, with_new_password: bool = False) -> Analyst:
    """Create the role if it is missing, and let it read what `READABLE` names."""
    with engine.begin() as connection:
        lock(connection, "analyst")
        role = name_beside(connection, "_analyst")
        if with_new_password or not (password := state.read(connection, _PASSWORD)):
            password = secrets.token_hex(16)
            state.write(connection, _PASSWORD, password)
        cursor = connection.connection.cursor()
        try:
            is_ours = _set_up_role(cursor, role, password)
        except InsufficientPrivilege:
            raise UserError(
                "Your Postgres user may not create or change roles, so the analyst role is not "
                "set up. Everything else works without it. Ask the server's administrator to run "
                f"CREATE ROLE \"{role}\" LOGIN PASSWORD '...'; and then run this again."
            ) from None
        _grant_readable(cursor, role)
    return Analyst(role, password if is_ours else None)


def extend_access(connection: Connection) -> None:
    """After an upgrade, let an analyst who could read the records read the new views too."""
    role = name_beside(connection, "_analyst")
    query = """SELECT has_table_privilege(oid, 'public.occurrence', 'SELECT')
        FROM pg_roles WHERE rolname = :role"""
    if connection.scalar(text(query), {"role": role}):
        _grant_readable(connection.connection.cursor(), role)


def _grant_readable(cursor: Any, role: str) -> None:
    relations = sql.SQL(", ").join(sql.Identifier("public", name) for name in READABLE)
    grant = sql.SQL("GRANT SELECT ON {} TO {}").format(relations, sql.Identifier(role))
    cursor.execute(grant.as_string(cursor))


def _set_up_role(cursor: Any, role: str, password: str) -> bool:
    """Say whether the role is ours. Someone else's role of that name keeps its password."""
    query = "SELECT shobj_description(oid, 'pg_authid') FROM pg_roles WHERE rolname = %s"
    cursor.execute(query, [role])
    found = cursor.fetchone()
    if found and found[0] != _ROLE_COMMENT:
        return False
    script = """
        COMMENT ON ROLE {role} IS {comment};
        ALTER ROLE {role} LOGIN PASSWORD {password};
        ALTER ROLE {role} SET default_transaction_read_only = on"""
    cursor.execute(
        sql.SQL(script if found else f"CREATE ROLE {{role}}; {script}").format(
            role=sql.Identifier(role),
            comment=sql.Literal(_ROLE_COMMENT),
            # Hashed here, so that the server's log never holds it.
            password=sql.Literal(encrypt_password(password, role, cursor, "scram-sha-256")),
        )
    )
    return True
