"""Reading the files and folders that researchers hold."""

import lzma
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from physalia_etl.post import Post, Unreadable
from physalia_etl.sources.fields import RecordError
from physalia_etl.sources.instaloader_folder import Folder, record_stem
from physalia_etl.sources.json_records import find_posts
from physalia_etl.sources.json_values import json_values


def read_paths(paths: Sequence[Path], columns: Path | None = None) -> Iterator[Post | Unreadable]:
    """Yield one post or refusal for each record in the files, and in the folders to any depth."""
    for path in paths:
        if path.is_file():
            yield from _read_json(Folder(path.parent, os.listdir(path.parent)), path.name)
        for parent, _, names in os.walk(path):
            folder = Folder(Path(parent), names)
            for name in folder.names:
                if name.endswith((".json", ".xz", ".ndjson", ".jsonl")):
                    yield from _read_json(folder, name)


def _read_json(folder: Folder, name: str) -> Iterator[Post | Unreadable]:
    file = str(folder.path / name)
    with (lzma.open if name.endswith(".xz") else open)(file, "rt", encoding="utf-8-sig") as text:
        for position, value in json_values(text):
            if isinstance(value, RecordError):
                yield Unreadable(file, position, str(value))
            for reading in find_posts(value):
                try:
                    post = folder.complete(reading(), record_stem(name) or name)
                    yield replace(post, file=file, position=position)
                except RecordError as error:
                    yield Unreadable(file, position, str(error))
