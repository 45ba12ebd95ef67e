"""Listing the folders of an import, without hidden files or links that lead outside them."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from physalia_etl.post import Unreadable
from physalia_etl.sources.files.kinds import DATA_SUFFIXES
from physalia_etl.sources.files.suffixes import suffix
from physalia_etl.sources.instagram.instaloader_folder import Folder, record_stem
from physalia_etl.words.phrases import say

_HIDDEN = (".", "~$", "__MACOSX")


class FolderTree:
    """The folders that were given, to any depth. Each is listed once."""

    def __init__(self, roots: Sequence[Path]) -> None:
        self.roots = roots
        # For each folder that was listed, what it holds besides the files that can be read.
        self.passed_over: dict[Path, dict[str, str]] = defaultdict(dict)
        self.folder = cache(self._list_folder)

    def walk(self, refusals: list[Unreadable] | None = None) -> Iterator[Folder]:
        notes = [] if refusals is None else refusals
        visited: set[Path] = set()

        def refuse(error: OSError) -> None:
            notes.append(Unreadable(error.filename, "", say("file.closed_folder", error=error)))

        for root in self.roots:
            for parent, children, _ in os.walk(root, onerror=refuse):
                children[:] = sorted(name for name in children if not name.startswith(_HIDDEN))
                for child in (Path(parent, name) for name in children):
                    if child.is_symlink() and not _is_inside(child, self.roots):
                        notes.append(Unreadable(str(child), "", say("file.linked_folder")))
                if (place := Path(parent).resolve()) not in visited:
                    visited.add(place)
                    yield self.folder(Path(parent))

    def _list_folder(self, path: Path) -> Folder:
        try:
            listed = list(os.scandir(path))
        except OSError:
            return Folder(path, ())
        entries = [entry for entry in listed if not entry.name.startswith(_HIDDEN)]
        links = {entry.name: path / entry.name for entry in entries if entry.is_symlink()}
        # A linked picture must lie in a folder that was given, or beside a linked record.
        allowed = {path, *self.roots}
        allowed |= {
            Path(os.path.realpath(links[name])).parent for name in links if record_stem(name)
        }
        barred = {
            name
            for name, link in links.items()
            if not link.is_file()
            or (suffix(name) not in DATA_SUFFIXES and not _is_inside(link, list(allowed)))
        }
        names = {entry.name for entry in entries if entry.name not in barred and entry.is_file()}
        for entry in listed:
            is_folder = entry.name not in names and (path / entry.name).is_dir()
            if entry.name.startswith(_HIDDEN):
                self.passed_over[path][entry.name] = say(
                    "left_out.hidden_folders" if is_folder else "left_out.hidden_files"
                )
            elif entry.name not in names and not is_folder:
                self.passed_over[path][entry.name] = say("left_out.links")
        return Folder(path, names)


def _is_inside(link: Path, folders: Sequence[Path]) -> bool:
    target = Path(os.path.realpath(link))
    return any(target.is_relative_to(folder.resolve()) for folder in folders)
