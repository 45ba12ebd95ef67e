"""How long each export takes, and how much memory, as a user runs it.

python -m benchmarks.export [RECORDS]
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import typer

from benchmarks.population import populated_store

# The first archive also notes every record; a later one notes only what changed.
EXPORTS = (("csv", "csv"), ("geojson", "geojson"), ("gpkg", "gpkg"), *[("dwca", "zip")] * 2)


def measure(home: Path, *arguments: str) -> str:
    variables = {name: value for name, value in os.environ.items() if "PHYSALIA_" not in name}
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "physalia_etl", *arguments],
        env=variables | {"PHYSALIA_HOME": str(home)},
        stdout=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"`{' '.join(arguments)}` failed")
    peak_mb = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    cpu_s = usage.ru_utime + usage.ru_stime
    return (
        f"{time.perf_counter() - start:5.1f} s, {cpu_s:4.1f} s of CPU, {peak_mb:3.0f} MB of memory"
    )


def main(records: int = typer.Argument(100_000)) -> None:
    with populated_store(records, all_accepted=True) as store:
        home = store.settings.home
        for format, suffix in EXPORTS:
            file = home / f"records.{suffix}"
            cost = measure(home, "export", format, str(file), "--include-unreviewed")
            print(f"{format:8}{cost}, {file.stat().st_size / 1e6:4.1f} MB on disk")


if __name__ == "__main__":
    typer.run(main)
