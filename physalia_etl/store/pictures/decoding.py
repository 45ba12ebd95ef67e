"""The first decoding of a picture, which shows that it is whole and gives its fingerprint."""

import io
from dataclasses import astuple

from physalia_etl.decoder_process import DecoderProcess, serve
from physalia_etl.duplicates.reposts.fingerprints import Fingerprint, take_fingerprint
from physalia_etl.pictures import UnreadablePictureError
from physalia_etl.words.phrases import say

MAX_SECONDS = 120

_process = DecoderProcess(__name__, lambda: say("picture.crashes"))


def decode(content: bytes) -> Fingerprint:
    """Raises `UnreadablePictureError`, however the libraries fail on the picture."""
    try:
        return take_fingerprint(io.BytesIO(content))
    except (UnreadablePictureError, MemoryError, ImportError):
        raise
    except Exception as error:
        raise UnreadablePictureError(say("picture.damaged")) from error


def decode_apart(content: bytes) -> Fingerprint:
    """As `decode`, in another process."""
    return Fingerprint(*map(bytes.fromhex, _process.call(content)))


if __name__ == "__main__":
    serve(lambda content: [part.hex() for part in astuple(decode(content))], MAX_SECONDS)
