"""Fingerprints that are taken as their photos are saved, and wait for the filter stage."""

from collections.abc import Collection

from sqlalchemy import Connection, text

from physalia_etl.store.photos import Photo


def keep(connection: Connection, photos: Collection[Photo]) -> None:
    """With the rows that name the pictures, so that no lost file can hide an original."""
    statement = """
        INSERT INTO new_fingerprint
        SELECT * FROM unnest(:sha256, :keys, :phash, :landmarks, :thumbnail) AS new (sha256)
        WHERE NOT EXISTS (SELECT FROM picture_fingerprint WHERE sha256 = new.sha256)
        ON CONFLICT DO NOTHING"""
    if taken := {photo.sha256: photo.fingerprint for photo in photos if photo.fingerprint}:
        parts = ("keys", "phash", "landmarks", "thumbnail")
        values = {part: [getattr(one, part) for one in taken.values()] for part in parts}
        connection.execute(text(statement), {"sha256": list(taken), **values})


def not_needed(connection: Connection, post_ids: Collection[int]) -> set[str]:
    """Those of the posts' pictures that have a fingerprint, new or old."""
    query = """
        SELECT sha256 FROM post_picture AS held WHERE post_id = ANY(:ids) AND (
            EXISTS (SELECT FROM picture_fingerprint WHERE sha256 = held.sha256 OFFSET 0)
            OR EXISTS (SELECT FROM new_fingerprint WHERE sha256 = held.sha256 OFFSET 0))"""
    return set(connection.scalars(text(query), {"ids": list(post_ids)}))
