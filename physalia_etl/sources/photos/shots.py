"""Reading a photo or a video as a post of its own, and completing a row or a message from one."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from physalia_etl.pictures import UnreadablePictureError
from physalia_etl.post import (
    PHOTO,
    Content,
    PictureRef,
    Post,
    Unreadable,
    completed,
    file_sha256,
    shot_identity,
)
from physalia_etl.sources.files.suffixes import VIDEO_SUFFIXES, suffix
from physalia_etl.sources.photos.camera import photo_content, video_content
from physalia_etl.words.phrases import say


def read_shot(path: Path) -> Post | Unreadable:
    """The file by itself. The import then finds its album, or the post that already has it."""
    try:
        content, sha256 = _content(path), file_sha256(path)
    except UnreadablePictureError as error:
        return Unreadable(str(path), "", str(error))
    except OSError as error:
        return Unreadable(str(path), "", say("file.closed", error=error))
    post = Post(*shot_identity(sha256), content, PHOTO, {"sha256": sha256}, file=str(path))
    refs = (PictureRef(0, path),)
    return replace(post, videos=refs) if _is_video(path) else replace(post, pictures=refs)


def with_camera_data(post: Post) -> tuple[Post, list[Path]]:
    """The post with what it lacks taken from its files, and the files that had something."""
    content, with_data = post.content, []
    for path in post.files:
        if camera := camera_data(path):
            content = completed(content, camera)
            with_data.append(path)
    return replace(post, content=content), with_data


def camera_data(path: Path) -> Content | None:
    """None if the file has no time and no point. One that is damaged is reported when saved."""
    with suppress(UnreadablePictureError):
        if (content := _content(path)).posted_at or content.geotag:
            return content
    return None


def _content(path: Path) -> Content:
    return video_content(path) if _is_video(path) else photo_content(path)


def _is_video(path: Path) -> bool:
    return suffix(path.name) in VIDEO_SUFFIXES
