"""What a program costs, run in a process of its own on a benchmark's data home."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

# The product sets the first for PyTorch, and the second would have each run compile its sources.
_HANDICAPS = ("GOMP_SPINCOUNT", "PYTHONDONTWRITEBYTECODE")


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    output: str


def measure(
    home: Path,
    *arguments: object,
    module: str = "physalia_etl",
    may_fail: bool = False,
    **variables: str,
) -> Cost:
    """Of the user's settings only those of the networks apply, so their database is safe."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name.startswith("PHYSALIA_MODELS__") or not name.startswith(("PHYSALIA_", *_HANDICAPS))
    }
    line = [sys.executable, "-m", module, *map(str, arguments)]
    environment = inherited | variables | {"PHYSALIA_HOME": str(home)}
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            line, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if status and not may_fail:
            sys.exit(f"`{' '.join(line[2:])}` failed:\n{output.read()}{errors.read()}")
        peak_mb = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
        return Cost(seconds, usage.ru_utime + usage.ru_stime, peak_mb, output.read())
