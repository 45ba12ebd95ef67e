"""Names for what lives on the server beside the database, where other databases may be too."""

from sqlalchemy import Connection, text

_MAX_NAME_BYTES = 63


def name_beside(connection: Connection, suffix: str) -> str:
    """The database's name and the suffix. Postgres would cut a long name at its end."""
    database = str(connection.scalar(text("SELECT current_database()")))
    return database.encode()[: _MAX_NAME_BYTES - len(suffix)].decode(errors="ignore") + suffix
