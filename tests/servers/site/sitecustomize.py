"""With this folder on PYTHONPATH, a child process reaches the loopback sources too."""

import os
import runpy
import traceback
from pathlib import Path

try:
    module = runpy.run_path(str(Path(__file__).parents[1] / "redirect.py"))
    module["redirect"](int(os.environ[module["PORT_VARIABLE"]]))
except Exception:
    # Python would only warn, and go on to reach the real hosts.
    traceback.print_exc()
    os._exit(70)
