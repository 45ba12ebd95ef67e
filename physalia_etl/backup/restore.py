"""Restoring a backup, whole or not at all."""

import hashlib
import io
import os
import re
import shutil
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import cast

import psycopg2
from sqlalchemy import Connection, text
from sqlalchemy.exc import DBAPIError

from physalia_etl.backup.create import STAGING_PREFIX, remove_abandoned
from physalia_etl.errors import UserError
from physalia_etl.settings import Settings
from physalia_etl.store.db import backups, dump, safety_dumps, schema
from physalia_etl.store.db.backup_file import (
    BUNDLE_FILE,
    MANIFEST,
    PHOTO,
    ROWS,
    DamagedBackupError,
    Manifest,
    open_backup,
    read_blocklist,
)
from physalia_etl.store.db.database import Store, open_store
from physalia_etl.store.privacy import erasure, unused_files

_READ_BYTES = 1 << 20


@dataclass(frozen=True, slots=True)
class Restored:
    """`erased` counts the backup's posts that were left out, as they had been erased since.

    `safety_dump` holds the data that was replaced. `lost_photos` counts the files that are missing.
    """

    made_at: datetime
    posts: int
    erased: int
    safety_dump: Path | None
    lost_photos: int


def restore(settings: Settings, path: Path, *, replace: bool = False) -> Restored:
    """Restore into this home and its database, which must hold no data unless `replace`."""
    try:
        with open_backup(path, check_all=True) as (archive, manifest):
            _check(settings, path, archive, manifest)
            store = open_store(settings)
            with store.engine.begin() as connection:
                unused_files.lock_for_removal(connection)
                if not replace and dump.holds_data(connection):
                    raise UserError(
                        "This database already holds data, which a restore would overwrite. "
                        "Set PHYSALIA_HOME (and PHYSALIA_DATABASE_URL, if you use it) to an empty "
                        "one, or add --replace."
                    )
                remove_abandoned(settings)
                with safety_dumps.dumped(connection, settings, "restore") as safety_dump:
                    erased = _restore(store, connection, path, archive, manifest)
                posts = connection.execute(text("SELECT count(*) FROM post")).scalar_one()
                photos = connection.execute(text("SELECT sha256, size_bytes FROM kept_picture"))
                lost = sum(store.photos.is_lost(*photo) for photo in photos)
    except OSError as error:
        raise UserError(
            f"Cannot restore {path}: {error}. The database was not changed. "
            "Check the permissions and the free space, then restore again."
        ) from error
    unused_files.sweep_photos(store)
    return Restored(manifest.made_at, posts, erased, safety_dump, lost)


def _check(settings: Settings, path: Path, archive: zipfile.ZipFile, manifest: Manifest) -> None:
    ours = version("physalia-etl")
    is_newer = _numbers(manifest.release) > _numbers(ours)
    if is_newer or manifest.revision not in schema.known_revisions():
        raise UserError(
            f"{path} was made by physalia-etl {manifest.release} (schema {manifest.revision}), and "
            f"this is {ours}. Install that release, or a later one, to restore it."
        )
    names = set(archive.namelist()) - {MANIFEST, ROWS}
    for name in names:
        if not (PHOTO.fullmatch(name) or BUNDLE_FILE.fullmatch(name)):
            raise DamagedBackupError(path, f"it holds a file named {name!r:.100}")
    if len(names) != manifest.files:
        raise DamagedBackupError(path, f"it holds {len(names):,} of its {manifest.files:,} files")
    needed = sum(entry.file_size for entry in archive.infolist() if entry.filename in names)
    if needed > shutil.disk_usage(settings.home).free:
        raise UserError(
            f"The backup's files need {needed / 1e6:,.0f} MB in {settings.home}. Free some space."
        )


def _numbers(release: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", release)[:3]]


def _restore(
    store: Store, connection: Connection, path: Path, archive: zipfile.ZipFile, manifest: Manifest
) -> int:
    home = store.settings.home
    with tempfile.TemporaryDirectory(dir=home, prefix=STAGING_PREFIX) as folder:
        names = _unpack(path, archive, Path(folder))
        # Erasures and backups made since must outlive the restore.
        blocklist = erasure.blocklist(connection) | read_blocklist(path)
        made = backups.read(connection) | {path.absolute(): manifest.made_at}
        discarded = connection.scalars(text("SELECT sha256 FROM photo_removal")).all()
        replaced = connection.scalars(text("SELECT sha256 FROM kept_picture")).all()
        held = safety_dumps.held_photos(connection) | dict.fromkeys(replaced, datetime.now(UTC))
        with _naming_faults():
            _load_rows(connection, path, archive, manifest, Path(folder))
        # What the backup's own home held or had yet to remove says nothing of this one's files.
        connection.execute(text("DELETE FROM photo_removal; DELETE FROM held_photo"))
        backups.add(connection, made)
        erasure.add_to_blocklist(connection, blocklist)
        dump.renew_statistics(connection)
        if erased := erasure.erase_blocked(connection):
            dump.renew_statistics(connection)
        unused_files.discard_photos(connection, discarded)
        wanted = set(connection.scalars(text("SELECT sha256 FROM kept_picture")).all())
        safety_dumps.hold_photos(connection, {sha: held[sha] for sha in held.keys() - wanted})
        store.photos.root.mkdir(mode=0o700, exist_ok=True)
        for name in names:
            if not (photo := PHOTO.fullmatch(name)) or photo["sha256"] in wanted:
                (home / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(Path(folder, name), home / name)
    # The files must be on disk before their rows are, and one call is quicker than one a file.
    os.sync()
    return erased


def _unpack(path: Path, archive: zipfile.ZipFile, folder: Path) -> list[str]:
    """Unpack the photos and bundles."""
    # A bundle counts as there once it has its manifest, so that moves last.
    names = [name for name in dict.fromkeys(archive.namelist()) if name not in (MANIFEST, ROWS)]
    names.sort(key=lambda name: name.endswith(MANIFEST))
    for name in names:
        with Path(archive.extract(name, folder)).open("rb") as file:
            # Bundles are told apart in age by their files' times, which must follow this order.
            os.utime(file.fileno(), ns=(time.time_ns(),) * 2)
            photo = PHOTO.fullmatch(name)
            if photo and hashlib.file_digest(file, "sha256").hexdigest() != photo["sha256"]:
                raise DamagedBackupError(path, f"{name} does not match its hash")
    return names


def _load_rows(
    connection: Connection, path: Path, archive: zipfile.ZipFile, manifest: Manifest, folder: Path
) -> None:
    """An older release's rows go into its own schema, through the migrations, and into ours."""

    def load_backup() -> None:
        # A zip's own reader is slow to split lines.
        with io.BufferedReader(cast(io.RawIOBase, archive.open(ROWS)), _READ_BYTES) as file:
            counts = dump.load(connection, file)
        if counts != manifest.rows or set(counts) != set(dump.tables(connection)):
            raise DamagedBackupError(path, "its rows are not those that its manifest counts")

    if manifest.revision == schema.known_revisions()[-1]:
        load_backup()
        return
    with (folder / ROWS).open("w+b") as upgraded:
        with dump.at_revision(connection, manifest.revision):
            load_backup()
            dump.renew_statistics(connection)
            schema.upgrade(connection)
            dump.write_uncommitted(connection, upgraded)
        upgraded.seek(0)
        dump.load(connection, upgraded)


@contextmanager
def _naming_faults() -> Iterator[None]:
    try:
        yield
    except (psycopg2.errors.LockNotAvailable, psycopg2.errors.DeadlockDetected):
        raise UserError(
            "The database is in use, and was not changed. Stop the run, the service or the open "
            "query, then restore again."
        ) from None
    except (psycopg2.Error, DBAPIError) as error:
        cause = str(getattr(error, "orig", error)).splitlines()[0]
        raise UserError(
            f"The backup's rows did not load: {cause}. Nothing was changed. "
            "Check the server and its disk, or give another backup."
        ) from None
