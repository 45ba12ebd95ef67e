"""Which bundle is active."""

from sqlalchemy import Connection

from physalia_etl.classify.bundle import Bundle
from physalia_etl.errors import OutageError
from physalia_etl.settings import Settings
from physalia_etl.store import state
from physalia_etl.store.database import has_database, open_store

ACTIVE = "active_bundle"


def active(connection: Connection, settings: Settings) -> Bundle:
    """The bundle that the user activated, or else the starter bundle."""
    bundle_id = state.read(connection, ACTIVE)
    if not bundle_id:
        return Bundle.starter()
    folder = settings.bundles / bundle_id
    if not folder.exists():
        raise OutageError(
            f"The active bundle is missing from {folder}. Put it back from a backup, or choose "
            "another with `physalia-etl models`."
        )
    return Bundle.open(folder)


def active_if_any(settings: Settings) -> Bundle:
    """The active bundle, without creating a database where there is none."""
    if not has_database(settings):
        return Bundle.starter()
    with open_store(settings).engine.connect() as connection:
        return active(connection, settings)
