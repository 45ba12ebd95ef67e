"""Making files outlast a power cut."""

import os
from pathlib import Path


def sync(*paths: Path) -> None:
    """Wait until the disk has these files' bytes, and the names in these folders."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
