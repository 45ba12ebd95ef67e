"""Finding the pictures that a sheet names."""

import filecmp
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from physalia_etl.sources.instaloader_folder import DEFAULT_STEM, PICTURE_SUFFIXES, Folder
from physalia_etl.tabular.cells import CellError

_SUFFIX = "|".join([*sorted(PICTURE_SUFFIXES), "mp4", "mov"])
_SUFFIX_AT_END = re.compile(rf"\.(?:{_SUFFIX})$", re.IGNORECASE)
_BETWEEN_NAMES = re.compile(rf"(\.(?:{_SUFFIX})|_UTC(?:_\d+)?)(?:['\"]?[\s,;|]+['\"]?)", re.I)
# Instagram's links hold commas, so only the next link or a space ends one.
_LINK = re.compile(r"https?://(?:(?![,;|]\s*https?://)[^\s'\"])+", re.IGNORECASE)


class Found(NamedTuple):
    folder: Folder
    name: str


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

    def find(self, name: str) -> Found | None:
        """The file of that name. Folders in the name tell namesakes apart. Raises CellError."""
        steps = _plain(name).split("/")[::-1]
        candidates = self._by_name.get(bare_name(name), [])
        if len(candidates) > 1:
            likeness = [_likeness(steps, found) for found in candidates]
            best = max(likeness)
            candidates = [c for c, like in zip(candidates, likeness, strict=True) if like == best]
        if len(candidates) > 1:
            first, *others = (found.folder.path / found.name for found in candidates)
            if not all(filecmp.cmp(first, other, shallow=False) for other in others):
                # A post that has two of the hashtags is saved in both folders.
                if DEFAULT_STEM.match(steps[0]):
                    return candidates[0]
                raise CellError(f"both {first} and {others[0]} have that name; add its folder")
        return candidates[0] if candidates else None

    def find_post(self, stem: str) -> list[Found]:
        """The pictures that Instaloader saved under a stem."""
        found = self.find(stem)
        if found is None:
            return []
        saved = found.folder.pictures[found.folder.split_picture_name(found.name)[0]]
        return [Found(found.folder, name) for _, name in sorted(saved.items())]


def _likeness(steps: list[str], found: Found) -> tuple[int, bool]:
    folders = [_plain(step) for step in reversed(found.folder.path.absolute().parts)]
    pairs = enumerate(zip(steps[1:], folders, strict=False))
    shared = next((at for at, (step, folder) in pairs if step != folder), len(steps))
    return shared, steps[0] == _plain(found.name)
