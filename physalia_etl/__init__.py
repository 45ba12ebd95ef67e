"""Turn public posts into records of the Portuguese man-of-war on Brazil's coast."""

import os

# PyTorch's threads otherwise spin while they wait, which wastes most of a busy machine.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
