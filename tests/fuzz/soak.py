"""Feed the parsers generated inputs: `python -m tests.fuzz.soak 100000`."""

import argparse
import logging
import random
import signal
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

from tests.fuzz.targets import SHARES

HANG_CPU_S = 5
FAILURES_SHOWN = 3


class Hang(BaseException):
    """No parser can catch this by mistake."""


def _hang(*signal_details):
    raise Hang


def fuzz(target, count, folder):
    """Yield the seed and the traceback of each input that crashes or hangs the target."""
    signal.signal(signal.SIGPROF, _hang)
    for seed in range(count):
        # The first input also loads the target's data.
        signal.setitimer(signal.ITIMER_PROF, HANG_CPU_S if seed else 0)
        try:
            target(random.Random(seed), folder)
        except (Exception, Hang):
            yield seed, traceback.format_exc(limit=-3)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", type=int)
    inputs = parser.parse_args().inputs
    logging.disable()
    warnings.simplefilter("ignore")
    total = failures = 0
    with tempfile.TemporaryDirectory(prefix="physalia-fuzz-") as folder:
        for target, share in SHARES.items():
            count = inputs * share // sum(SHARES.values())
            found = dict(fuzz(target, count, Path(folder)))
            print(f"{target.__name__}: {count:,} inputs, {len(found)} failed")
            for seed, trace in list(found.items())[:FAILURES_SHOWN]:
                print(f"seed {seed}: {trace}")
            total, failures = total + count, failures + len(found)
    print(f"{total:,} inputs, {failures} failed")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
