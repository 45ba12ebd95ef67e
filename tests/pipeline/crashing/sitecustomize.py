"""With this folder on PYTHONPATH, a picture that ends in `crash` kills what opens it."""

import io
import resource
import signal

from PIL import Image

whole = Image.open


def open_or_crash(file, *arguments, **options):
    if isinstance(file, io.BytesIO) and file.getvalue().endswith(b"crash"):
        signal.raise_signal(signal.SIGSEGV)
    return whole(file, *arguments, **options)


resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
Image.open = open_or_crash
