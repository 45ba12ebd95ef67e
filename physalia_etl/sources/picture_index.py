"""Finding the pictures that a sheet names."""

import filecmp
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from physalia_etl.sources.instaloader_folder import DEFAULT_STEM, PICTURE_SUFFIXES, Folder
from physalia_etl.tabular.cells import CellError

_MAX_STEPS = 100
_SUFFIX = "|".join([*sorted(PICTURE_SUFFIXES), "mp4", "mov"])
_SUFFIX_AT_END = re.compile(rf"\.(?:{_SUFFIX})$", re.IGNORECASE)
_BETWEEN_NAMES = re.compile(rf"(\.(?:{_SUFFIX})|_UTC(?:_\d+)?)(?:['\"]?[\s,;|]+['\"]?)", re.I)
# Instagram's links hold commas, so only the next link or a space ends one.
_LINK = re.compile(r"https?://(?:(?![,;|]\s*https?://)[^\s'\"])+", re.IGNORECASE)


class Found(NamedTuple):
    folder: Folder
    name: str

    @property
    def path(self) -> Path:
        return self.folder.path / self.name


def split_names(text: str) -> list[str]:
    """The links, or else the file names, that one cell lists. A name may hold spaces."""
    if links := _LINK.findall(text):
        return [link.rstrip(",;|") for link in links]
    lines = _BETWEEN_NAMES.sub("\\1\n", text.strip("[]")).replace("\\", "/").splitlines()
    return [name for line in lines if (name := line.strip(" '\",;|"))]


def bare_name(name: str) -> str:
    """A picture's name without its folders, its suffix or its letter case."""
    return _plain(_SUFFIX_AT_END.sub("", name.rpartition("/")[2]))


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


class PictureIndex:
    """The pictures of some folders. Names are looked up, not opened, so none leads outside."""

    def __init__(self, folders: Callable[[], Iterable[Folder]]) -> None:
        self._folders = folders
        self._by_folders = cache(self._group_namesakes)

    @cached_property
    def _by_name(self) -> dict[str, list[Found]]:
        index = defaultdict(list)
        for folder in self._folders():
            for name in folder.picture_names:
                index[bare_name(name)].append(Found(folder, name))
            for stem, album in folder.pictures.items():
                if 0 not in album and DEFAULT_STEM.fullmatch(stem):
                    index[_plain(stem)].append(Found(folder, album[min(album)]))
        return index

    def _group_namesakes(self, bare: str) -> dict[tuple[str, ...], list[Found]]:
        """The files of one name, under each run of folders that their path ends with."""
        groups = defaultdict(list)
        for found in self._by_name[bare]:
            folders = tuple(map(_plain, found.folder.path.absolute().parts))
            for start in range(len(folders) + 1):
                groups[folders[start:]].append(found)
        return groups

    def find(self, name: str) -> Found | None:
        """The file of that name. Folders in the name tell namesakes apart. Raises CellError."""
        *folders, file = _plain(name).split("/")[-_MAX_STEPS:]
        candidates = self._by_name.get(bare_name(name), [])
        if len(candidates) > 1:
            groups = self._by_folders(bare_name(name))
            runs = (tuple(folders[start:]) for start in range(len(folders) + 1))
            candidates = next(groups[run] for run in runs if run in groups)
            candidates = [one for one in candidates if _plain(one.name) == file] or candidates
        # A post that has two of the hashtags is saved in both folders.
        if len(candidates) > 1 and not DEFAULT_STEM.match(file):
            first = candidates[0].path
            for other in (found.path for found in candidates[1:]):
                if not filecmp.cmp(first, other, shallow=False):
                    raise CellError(f"both {first} and {other} have that name; add its folder")
        return candidates[0] if candidates else None

    def find_post(self, stem: str) -> list[Found]:
        """The pictures that Instaloader saved under a stem."""
        found = self.find(stem)
        if found is None:
            return []
        saved = found.folder.pictures[found.folder.split_picture_name(found.name)[0]]
        return [Found(found.folder, name) for _, name in sorted(saved.items())]
