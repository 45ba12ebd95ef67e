"""The suffixes of pictures, videos and tables."""

PICTURE_SUFFIXES = frozenset(
    {"jpg", "jpeg", "jfif", "png", "webp", "gif", "bmp", "tif", "tiff", "avif", "heic", "heif"}
)
VIDEO_SUFFIXES = frozenset({"mp4", "m4v", "mov", "3gp", "webm", "mkv", "avi"})
TABLE_SUFFIXES = frozenset({"csv", "tsv", "txt", "xlsx", "xlsm", "xls", "ods", "gz", "zip"})


def suffix(name: str) -> str:
    return name.rpartition(".")[2].lower() if "." in name else ""
