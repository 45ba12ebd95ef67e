"""Each command and example query as the database grows: python -m benchmarks.scale

Seconds of wall time, with the command's start-up. `benchmarks.review` times the pages.
"""

import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks.population import place_as_a_run_would, populated_store
from benchmarks.processes import measure
from benchmarks.reposts import fill
from benchmarks.workload import MIXES, write_workload
from physalia_etl.pipeline.process import catch_up
from physalia_etl.store.db.database import Store
from scripts import sample
from tests.driving import rows

NEW_POSTS = 100
EXAMPLES = Path(__file__).parents[1] / "sql" / "examples"
VIEWS = (
    *("occurrence", "event", "survey", "sting_report", "month_by_state", "by_municipality"),
    *("funnel", "effort_by_month", "post_outcome"),
)
QUERIES = {
    **{file.name: file.read_text() for file in sorted(EXAMPLES.glob("*.sql"))},
    "the last twelve months": "SELECT * FROM month_by_state ORDER BY month DESC LIMIT 12",
    "stings by municipality": "SELECT municipality, sum(stings) FROM sting_report GROUP BY 1",
    "the ten largest events": "SELECT * FROM event ORDER BY records DESC LIMIT 10",
    **{f"all of {view}": f"TABLE {view}" for view in VIEWS},
}


def write_inputs(folder: Path, photos: Path | None) -> None:
    write_workload(folder / "posts", MIXES["coastal"], NEW_POSTS, photos)
    sample.write_survey_table(folder / "counts.csv")
    sample.write_chat(folder / "chat", date(2025, 1, 15))
    for number in range(5):
        sample.write_post(folder / "zipped", f"Zipped{number}", "Caravela em Ubatuba")
    shutil.make_archive(str(folder / "zipped"), "zip", folder / "zipped")
    (folder / "captions.txt").write_text("Caravela na praia em Ubatuba\n")
    (folder / "beaches.csv").write_text(
        "kind,name,municipality,state,lat,lon,radius_m\n"
        "beach,Praia do Xurupita,Ubatuba,SP,-23.402,-45.001,800\n"
    )
    baseline = [
        f"{year}-{month:02}-15,{state},{40 + month}\n"
        for year in range(2018, 2026)
        for month in range(1, 13)
        for state in ("PA", "CE", "BA", "RJ", "SP", "SC", "RS")
    ]
    (folder / "baseline.csv").write_text("".join(["date,state,observations\n", *baseline]))


def commands(inputs: Path, scratch: Path) -> dict[str, tuple[object, ...]]:
    posts, counts = inputs / "posts", inputs / "counts.csv"
    report = ("report", scratch / "reports", "--week", "2024-01-15")
    return {
        "--help": ("--help",),
        "run, nothing new": ("run",),
        f"run --dry-run, {NEW_POSTS} posts": ("run", "--dry-run", posts),
        f"run, {NEW_POSTS} new posts": ("run", posts, "--dataset", "new"),
        "run, the same again": ("run", posts, "--dataset", "new"),
        "run --dry-run, 314 counts": ("run", "--dry-run", counts),
        "run, a table of 314 counts": ("run", counts),
        "run, a chat with one photo": ("run", inputs / "chat"),
        "run, a zip of 5 posts": ("run", inputs / "zipped.zip"),
        "imports": ("imports",),
        "site": ("site", scratch / "site"),
        "status": ("status",),
        "explain": ("explain", "Bench1"),
        "doctor": ("doctor",),
        "db": ("db",),
        "models": ("models",),
        "places add, one beach": ("places", "add", inputs / "beaches.csv"),
        "places list": ("places", "list"),
        "locate, one caption": ("locate", inputs / "captions.txt"),
        "classify, one picture": ("classify", min(posts.glob("*.jpg"))),
        "sql, a count": ("sql", "SELECT count(*) FROM occurrence"),
        "reprocess, one post": ("reprocess", "--shortcode", "Bench1"),
        "report": report,
        "report --baseline": (*report, "--baseline", inputs / "baseline.csv"),
        **{
            f"export {kind}": ("export", kind, scratch / f"records.{kind}")
            for kind in ("csv", "geojson", "gpkg")
        },
        "export dwca": ("export", "dwca", scratch / "records.zip", "--include-unreviewed"),
        "prune --dry-run": ("prune", "--dry-run"),
        "forget, one post": ("forget", "Bench2", "--yes"),
        f"imports undo, {NEW_POSTS} posts": ("imports", "undo", "new", "--yes"),
        "backup": ("backup", scratch / "backup.zip"),
        "restore --replace": ("restore", scratch / "backup.zip", "--replace"),
        "imports undo, a tenth of all": ("imports", "undo", "rondas", "--yes"),
    }


def as_if_run(store: Store, count: int) -> None:
    """Leave no work waiting, and a fingerprint for each post for new pictures to be sought in."""
    catch_up(store)
    rows(store, "DELETE FROM work")
    with store.engine.connect() as connection:
        place_as_a_run_would(connection)
        fill(connection, np.random.default_rng(0), count)


def timings(count: int, inputs: Path, only: list[str]) -> Iterator[tuple[str, float]]:
    with populated_store(count) as store, tempfile.TemporaryDirectory() as scratch:
        as_if_run(store, count)
        for name, query in QUERIES.items():
            start = time.perf_counter()
            with store.engine.connect() as connection:
                connection.exec_driver_sql(query.replace("%", "%%")).all()
            yield name, time.perf_counter() - start
        store.engine.dispose()
        for name, arguments in commands(inputs, Path(scratch)).items():
            if not only or arguments[0] in only:
                # `doctor` finds that no source is set up, and says so by its exit status.
                may_fail = name == "doctor"
                variables = {"PHYSALIA_RETENTION_DAYS": "365"} if "prune" in name else {}
                cost = measure(store.settings.home, *arguments, may_fail=may_fail, **variables)
                yield name, cost.seconds


def main(
    photos: Annotated[Path | None, typer.Option(exists=True, file_okay=False)] = None,
    posts: Annotated[list[int], typer.Option(min=100)] = [1000, 100_000],  # noqa: B006
    only: Annotated[list[str], typer.Option(help="A command's name.")] = [],  # noqa: B006
) -> None:
    table = defaultdict(list)
    with tempfile.TemporaryDirectory() as inputs:
        write_inputs(Path(inputs), photos)
        for count in posts:
            for name, seconds in timings(count, Path(inputs), only):
                table[name].append(seconds)
    print(f"{'Posts stored':30}", *(f"{count:>8,}" for count in posts))
    for name, row in table.items():
        print(f"{name:30}", *(f"{seconds:8.3f}" for seconds in row))


if __name__ == "__main__":
    typer.run(main)
