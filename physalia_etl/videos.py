"""Taking a few frames from a video, and reading what its camera noted.

The decoder always runs in a process of its own, so a video that crashes it is only refused.
"""

import base64
import hashlib
import io
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from PIL import Image

from physalia_etl.decoder_process import DecoderProcess, serve
from physalia_etl.pictures import UnreadablePictureError
from physalia_etl.words.phrases import say

if TYPE_CHECKING:
    from av import VideoFrame
    from av.container import InputContainer

# Whatever shows for more than an eighth of a video is in one of its frames.
MAX_FRAMES = 8
FRAME_SIDE = 1280
MAX_VIDEO_BYTES = 2_000_000_000
MAX_VIDEO_MINUTES = 30
MAX_VIDEO_PIXELS = 8192 * 4320
MAX_DECODING_SECONDS = 120

# FFmpeg also reads playlists, which would have it open other files and addresses.
_OPTIONS = {"format_whitelist": "mov,matroska,avi", "protocol_whitelist": "none"}
_MICROSECONDS = 1_000_000

_process = DecoderProcess(__name__, lambda: say("video.crashes"))


@dataclass(frozen=True, slots=True)
class Frame:
    """An upright JPEG without metadata, and where it comes from."""

    content: bytes
    video_sha256: str
    video_ms: int


def read_frames(video: Path | bytes) -> list[Frame]:
    """Frames at even steps, the same ones every time. Raises `UnreadablePictureError`."""
    content, path = (b"", str(video.absolute())) if isinstance(video, Path) else (video, "")
    frames = _process.call(content, "frames", path)
    return [Frame(base64.b64decode(jpeg), *origin) for jpeg, *origin in frames]


def read_tags(video: Path) -> dict[str, str]:
    """Raises `UnreadablePictureError` if the file is no video, or is past the limits."""
    return dict(_process.call(b"", "tags", str(video.absolute())))


def decode_frames(video: Path | BinaryIO) -> list[Frame]:
    """As `read_frames`, in this process."""
    deadline = time.monotonic() + MAX_DECODING_SECONDS
    times: dict[bytes, float] = {}
    with _opened(video) as (file, container):
        start, length = (container.start_time or 0) / _MICROSECONDS, _length(container)
        for number in range(MAX_FRAMES):
            wanted = start + length * (number + 0.5) / MAX_FRAMES
            if frame := _frame_at(container, wanted, deadline):
                times.setdefault(_as_jpeg(frame), max(0, (frame.time or 0) - start))
        file.seek(0)
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
    if not times:
        raise UnreadablePictureError(say("video.no_frame"))
    return [Frame(content, sha256, round(seconds * 1000)) for content, seconds in times.items()]


def _answer(content: bytes, wanted: str, path: str) -> object:
    video = Path(path) if path else io.BytesIO(content)
    if wanted == "frames":
        return [
            (base64.b64encode(frame.content).decode(), frame.video_sha256, frame.video_ms)
            for frame in decode_frames(video)
        ]
    with _opened(video) as (_, container):
        _length(container)
        return dict(container.metadata)


@contextmanager
def _opened(video: Path | BinaryIO) -> Iterator[tuple[BinaryIO, "InputContainer"]]:
    # Most commands meet no video, and should not wait for this library.
    import av

    try:
        with video.open("rb") if isinstance(video, Path) else video as file:
            if file.seek(0, io.SEEK_END) > MAX_VIDEO_BYTES:
                raise UnreadablePictureError(say("video.too_large", gb=MAX_VIDEO_BYTES // 10**9))
            file.seek(0)
            with av.open(file, "r", container_options=_OPTIONS, metadata_errors="replace") as found:
                yield file, found
    except (PermissionError, FileNotFoundError) as error:
        raise UnreadablePictureError(say("video.closed", error=error)) from error
    except (av.FFmpegError, OSError, ValueError, OverflowError):
        raise UnreadablePictureError(say("video.damaged")) from None


def _length(container: "InputContainer") -> float:
    """In seconds. A recording that states none is measured by its packets."""
    if not (container.streams.video and (stream := container.streams.video[0]).codec_context):
        raise UnreadablePictureError(say("video.no_stream"))
    if stream.width * stream.height > MAX_VIDEO_PIXELS:
        raise UnreadablePictureError(say("video.many_pixels"))
    if container.duration and not stream.duration:
        seconds = container.duration / _MICROSECONDS
    else:
        ticks = stream.duration or max((p.pts or 0 for p in container.demux(stream)), default=0)
        seconds = float(ticks * (stream.time_base or 0))
    if seconds > 60 * MAX_VIDEO_MINUTES:
        raise UnreadablePictureError(say("video.too_long", minutes=MAX_VIDEO_MINUTES))
    return seconds


def _frame_at(container: "InputContainer", seconds: float, deadline: float) -> "VideoFrame | None":
    """The frame that is on the screen at that time."""
    stream, shown = container.streams.video[0], None
    container.seek(int(seconds / (stream.time_base or 1)), stream=stream)
    for frame in container.decode(stream):
        if time.monotonic() > deadline:
            raise UnreadablePictureError(say("video.slow", seconds=MAX_DECODING_SECONDS))
        if frame.time is None or frame.time > seconds:
            return shown or frame
        shown = frame
    return shown


def _as_jpeg(frame: "VideoFrame") -> bytes:
    picture = Image.fromarray(frame.to_ndarray(format="rgb24"))
    picture.thumbnail((FRAME_SIDE, FRAME_SIDE))
    picture.rotate(frame.rotation, expand=True).save(saved := io.BytesIO(), "JPEG", quality=88)
    return saved.getvalue()


if __name__ == "__main__":
    serve(_answer, 2 * MAX_DECODING_SECONDS)
