import subprocess
import sys

from tests.faults.faults import SHARES


def test_after_one_fault_of_each_kind_the_next_run_ends_as_a_clean_one(pytestconfig):
    # A process of its own, since forking one that has run the networks' threads is not safe.
    command = [sys.executable, "-m", "tests.faults.soak", str(len(SHARES))]
    result = subprocess.run(command, capture_output=True, text=True, cwd=pytestconfig.rootpath)
    assert f"{len(SHARES)} faults, 0 failed" in result.stdout, result.stdout + result.stderr
