"""How well and how fast reposts are found.

    python -m benchmarks.reposts quality PHOTOS
    python -m benchmarks.reposts speed PHOTOS

PHOTOS is a folder with a `manifest.csv` of `file`, `class` and `repo`. Repositories are ranked by
size. The odd ranks were used to choose the thresholds, and only the even ranks are measured here.
"""

import csv
import itertools
import tempfile
import time
import tracemalloc
from collections import Counter
from pathlib import Path

import numpy as np
import typer
from PIL import Image
from sqlalchemy import Connection, text

from physalia_etl.duplicates.reposts.candidates import KeyIndex
from physalia_etl.duplicates.reposts.comparison import is_repost
from physalia_etl.duplicates.reposts.fingerprints import KEY, Fingerprint, take_fingerprint
from physalia_etl.pipeline.filter import Matcher
from physalia_etl.store.db.cluster import Cluster
from physalia_etl.store.db.database import connect
from physalia_etl.store.db.schema import migrate
from physalia_etl.store.duplicates import picture_matches
from physalia_etl.store.pictures.photos import Photo, PhotoFolder
from tests.duplicates.copies import LOOK_ALIKES, REPOSTS, jpeg, resized

STORED = 100_000
NEW = 100
KEYS_EACH = 90
POST_OF_PICTURE = """
    WITH file AS (INSERT INTO picture VALUES (:sha256, 1)), new AS (
        INSERT INTO post (source, source_id, has_details) VALUES ('sheet', :sha256, true)
        RETURNING id)
    INSERT INTO post_picture (post_id, position, sha256) SELECT id, 0, :sha256 FROM new
    RETURNING post_id"""

app = typer.Typer()


def held_out(photos: Path) -> list[dict[str, str]]:
    with (photos / "manifest.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    sizes = Counter(row["repo"] for row in rows)
    repositories = sorted(sizes, key=lambda name: (-sizes[name], name))[1::2]
    return [row for row in rows if row["repo"] in repositories]


def opened(file: Path) -> Image.Image:
    return resized(Image.open(file).convert("RGB"), 1080)


def fingerprint(picture: Image.Image) -> Fingerprint:
    return take_fingerprint(jpeg(picture))


@app.command()
def quality(photos: Path) -> None:
    """Reposts of the animal that are found, and different pictures that are merged."""
    rng = np.random.default_rng(0)
    rows = held_out(photos)
    animals = [opened(photos / row["file"]) for row in rows if row["class"] == "physalia"]
    originals = [fingerprint(animal) for animal in animals]
    for name, repost in REPOSTS.items():
        copies = (fingerprint(repost(animal, rng)) for animal in animals)
        print(f"found  {sum(map(is_repost, originals, copies)):3} of {len(animals)}  {name}")
    for name, make in LOOK_ALIKES.items():
        pairs = [map(fingerprint, make(*two, rng)) for two in itertools.pairwise(animals)]
        print(f"merged {sum(is_repost(*pair) for pair in pairs):3} of {len(pairs)}  {name}")
    compare_all([photos / row["file"] for row in rows])


def compare_all(files: list[Path]) -> None:
    fingerprints = [take_fingerprint(file) for file in files]
    index = KeyIndex()
    index.add(range(len(files)), [one.keys for one in fingerprints])
    candidates = [
        (one, other)
        for one in range(len(files))
        for other in index.candidates(fingerprints[one].keys)
        if other < one
    ]
    print(f"{len(files) * (len(files) - 1) // 2:,} pairs of photos, {len(candidates)} compared")
    for one, other in candidates:
        if is_repost(fingerprints[one], fingerprints[other]):
            print(f"merged {files[one]} {files[other]}")


@app.command()
def speed(photos: Path) -> None:
    """The cost of a fingerprint, and of new pictures against an empty and a full database."""
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as home:
        folder = PhotoFolder(Path(home, "photos"))
        files = [photos / row["file"] for row in held_out(photos)[:NEW]]
        new = [folder.save(jpeg(grainy(opened(file), rng)).getvalue()) for file in files]
        take_fingerprint(files[0])
        started = time.process_time()
        for photo in new:
            take_fingerprint(folder.path(photo.sha256))
        each_ms = (time.process_time() - started) * 1000 / len(new)
        size_kb = np.mean([photo.size_bytes for photo in new]) / 1000
        print(f"{each_ms:.1f} ms of CPU for a fingerprint of a {size_kb:.0f} kB picture")
        cluster = Cluster(Path(home))
        try:
            engine = connect(cluster.database())
            migrate(engine)
            with engine.connect() as connection:
                time_matching(connection, folder, new, "an empty database")
                fill(connection, rng)
                time_matching(connection, folder, new, f"{STORED:,} stored")
            engine.dispose()
        finally:
            cluster.stop()


def grainy(picture: Image.Image, rng: np.random.Generator) -> Image.Image:
    """An enlarged photo decodes faster than a sharp one, so it is given a camera's grain."""
    square = np.asarray(picture.resize((1080, 1080)))
    return Image.fromarray((square + rng.normal(0, 4, (1080, 1080, 1))).clip(0, 255).astype("u1"))


def fill(connection: Connection, rng: np.random.Generator, count: int = STORED) -> None:
    """Stored pictures have random keys, and none of the parts that lie outside the row."""
    keys = [
        np.unique(row).astype(KEY).tobytes() for row in rng.integers(2**25, size=(count, KEYS_EACH))
    ]
    connection.execute(
        text("""
            WITH filler AS (
                SELECT encode(sha256(keys), 'hex') AS sha256, keys
                FROM unnest(CAST(:keys AS bytea[])) AS keys
            ), pictures AS (INSERT INTO picture SELECT sha256, 1 FROM filler)
            INSERT INTO picture_fingerprint (sha256, keys, phash, landmarks, thumbnail)
            SELECT sha256, keys, sha256(keys), '', '' FROM filler
        """),
        {"keys": keys},
    )
    connection.execute(text("ANALYZE"))
    connection.commit()


def time_matching(
    connection: Connection, folder: PhotoFolder, new: list[Photo], label: str
) -> None:
    def match() -> tuple[float, float]:
        rows = [{"sha256": photo.sha256} for photo in new]
        post_ids = [connection.execute(text(POST_OF_PICTURE), row).scalar_one() for row in rows]
        picture_matches.keep(connection, new)
        wall, cpu = time.perf_counter(), time.process_time()
        Matcher(folder).match(connection, post_ids)
        taken = time.perf_counter() - wall, time.process_time() - cpu
        connection.rollback()
        return taken

    wall, cpu = sorted(match() for _ in range(3))[1]
    tracemalloc.start()
    match()
    peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(f"{NEW} new against {label}: {wall:.2f} s, {cpu:.2f} s of CPU, peak {peak_mb:.0f} MB")


if __name__ == "__main__":
    app()
