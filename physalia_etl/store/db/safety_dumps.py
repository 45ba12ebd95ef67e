"""The dumps that are made unasked, before a migration and before a restore replaces the data.

Each is a backup without photos or bundles, which stay in the data home.
"""

import io
import logging
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from pathlib import Path
from typing import Literal

import psycopg2
from sqlalchemy import Connection, text

from physalia_etl.errors import OutageError, UserError
from physalia_etl.settings import Settings
from physalia_etl.store.db import backup_file, backups, dump, schema
from physalia_etl.store.disk import drafting

log = logging.getLogger(__name__)

KEPT_DAYS = 30
_TIME = "%Y%m%d-%H%M%S-%f"
_NAME = re.compile(r"physalia-(\d{8}-\d{6}-\d{6})-before-(?:upgrade|restore)\.zip")
# A dump names the release that its schema is from, so that a user can go back to that release.
_EARLIER_RELEASES = {"0002": "0.2.0"}


@contextmanager
def dumped(
    connection: Connection, settings: Settings, before: Literal["upgrade", "restore"]
) -> Iterator[Path | None]:
    """Dump a database that holds data, and let nobody else write until this transaction ends.

    If the work within fails, the database has not changed, and so the dump is removed.
    """
    dump.lock_out_writers(connection)
    if not dump.holds_data(connection):
        yield None
        return
    made_at = datetime.now(UTC)
    path = backup_file.folder(settings) / f"physalia-{made_at:{_TIME}}-before-{before}.zip"
    try:
        _write(connection, path, made_at)
    except (UserError, psycopg2.Error) as error:
        cause = str(getattr(error.__cause__, "strerror", None) or error).splitlines()[0]
        raise OutageError(
            f"The {before} did not start, since the database could not be saved first: {cause}. "
            f"Nothing was changed. Check that {path.parent} is a folder that you can write to, "
            "with free space, and that Postgres is well. Then run the command again."
        ) from error
    try:
        yield path
        backups.add(connection, {path: made_at})
    except BaseException:
        path.unlink()
        raise


@contextmanager
def around_upgrade(settings: Settings, connection: Connection) -> Iterator[None]:
    with dumped(connection, settings, "upgrade") as path:
        yield
        dump.renew_statistics(connection)
    if path:
        log.warning("The database was upgraded. %s", described(path))


def described(path: Path) -> str:
    return (
        f"What it held before is saved in {path}, which is deleted after {KEPT_DAYS} days. "
        "`physalia-etl restore --replace` reads that file."
    )


def _write(connection: Connection, path: Path, made_at: datetime) -> None:
    revision = str(schema.stored_revision(connection))
    with drafting(path) as draft:
        draft.touch(mode=0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            with io.BufferedWriter(archive.open(backup_file.ROWS, "w", force_zip64=True)) as file:
                rows = dump.write_uncommitted(connection, file)
            manifest = backup_file.Manifest(
                release=_EARLIER_RELEASES.get(revision, version("physalia-etl")),
                revision=revision,
                made_at=made_at,
                rows=rows,
                files=0,
            )
            archive.writestr(backup_file.MANIFEST, manifest.model_dump_json(indent=1))


def made_at(path: Path) -> datetime | None:
    """When a safety dump was made. Any other file has no such time."""
    name = _NAME.fullmatch(path.name)
    return datetime.strptime(name[1], _TIME).replace(tzinfo=UTC) if name else None


def existing(settings: Settings) -> dict[Path, datetime]:
    paths = sorted(backup_file.folder(settings).glob("*.zip"))
    return {path: moment for path in paths if (moment := made_at(path))}


def held_photos(connection: Connection) -> dict[str, datetime]:
    rows = connection.execute(text("SELECT sha256, replaced_at FROM held_photo"))
    return {row.sha256: row.replaced_at for row in rows}


def hold_photos(connection: Connection, replaced: dict[str, datetime]) -> None:
    """Keep these files for as long as a dump from before they were replaced exists."""
    statement = """
        INSERT INTO held_photo
        SELECT * FROM unnest(CAST(:hashes AS text[]), CAST(:moments AS timestamptz[]))"""
    values = {"hashes": list(replaced), "moments": list(replaced.values())}
    connection.execute(text(statement), values)


def expire(connection: Connection, settings: Settings) -> None:
    """Delete the old dumps, and give up for removal the photos that no dump needs any more."""
    # In this order, a restore that ends meanwhile loses neither its dump's record nor its photos.
    now, recorded, found = datetime.now(UTC), backups.read(connection), existing(settings)
    kept = {path: made for path, made in found.items() if now - made < timedelta(days=KEPT_DAYS)}
    for path in {*found, *recorded} - set(kept):
        if made_at(path) and path.parent == backup_file.folder(settings):
            path.unlink(missing_ok=True)
            backup_file.blocklist_file(path).unlink(missing_ok=True)
            backups.remove(connection, path)
    statement = """
        WITH released AS (
            DELETE FROM held_photo WHERE replaced_at < :first RETURNING sha256)
        INSERT INTO photo_removal TABLE released ON CONFLICT DO NOTHING"""
    connection.execute(text(statement), {"first": min(kept.values(), default=now)})
