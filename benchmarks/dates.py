"""Time dating and language detection: `python -m benchmarks.dates CAPTIONS.csv...`.

Each file has a `caption` column. Times are CPU seconds on one core.
"""

import csv
import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from physalia_etl.enrich.dates import date_sighting
from physalia_etl.enrich.language import detect_language

POSTED_AT = datetime(2024, 10, 22, 17, tzinfo=UTC)


def measure_seconds(read: Callable[[str], object], captions: list[str]) -> float:
    read("Aquecendo: ontem na praia")
    start = time.process_time()
    for caption in captions:
        read(caption)
    return time.process_time() - start


def main() -> None:
    captions: list[str] = []
    for path in sys.argv[1:]:
        with Path(path).open(encoding="utf-8", newline="") as file:
            captions += [row["caption"] for row in csv.DictReader(file)]
    readers: dict[str, Callable[[str], object]] = {
        "dates": lambda caption: date_sighting(caption, POSTED_AT, None),
        "language": detect_language,
    }
    text = "\n".join(captions)
    for name, read in readers.items():
        print(f"{name}: {5 * len(captions) / measure_seconds(read, captions * 5):,.0f} captions/s")
        for size in (100_000, 1_000_000):
            huge = (text * (size // len(text) + 1))[:size]
            print(f"  one caption of {size:,} characters: {measure_seconds(read, [huge]):.2f} s")


if __name__ == "__main__":
    main()
