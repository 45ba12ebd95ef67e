"""Reading the files and folders that researchers hold, whatever their format."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from physalia_etl.errors import UserError
from physalia_etl.post import GivenMap, LeftOut, PictureRef, Post, Unreadable
from physalia_etl.sources.fields import RecordError, clean_text
from physalia_etl.sources.files.folder_tree import FolderTree
from physalia_etl.sources.files.json_files import read_json
from physalia_etl.sources.files.json_values import is_json
from physalia_etl.sources.files.kinds import (
    DATA_SUFFIXES,
    is_download,
    kind_without_posts,
    may_be_table,
)
from physalia_etl.sources.files.suffixes import PICTURE_SUFFIXES, VIDEO_SUFFIXES, suffix
from physalia_etl.sources.files.table_files import read_tables
from physalia_etl.sources.files.unpacking import open_unpacked
from physalia_etl.sources.files.zips import NoRoomError, UnpackedZips, is_packed_folder
from physalia_etl.sources.instagram.gallery_dl import join_albums
from physalia_etl.sources.instagram.instaloader_folder import DEFAULT_STEM, Folder
from physalia_etl.sources.photos.shots import camera_data, read_shot, with_camera_data
from physalia_etl.sources.registry import SOURCES, FileReader, Item
from physalia_etl.sources.sheets.own_maps import OwnMaps
from physalia_etl.sources.sheets.pictures import PictureIndex
from physalia_etl.sources.whatsapp.chat import STICKER_NAME
from physalia_etl.tabular.cells import TableError
from physalia_etl.words.phrases import say

_HEAD_BYTES = 4_096


def read_paths(
    paths: Sequence[Path],
    columns: Path | None = None,
    only: Collection[Path] | None = None,
    zips: UnpackedZips | None = None,
    earlier_maps: Sequence[GivenMap] = (),
    key_of: Callable[[Path], str] = str,
) -> Iterator[Item]:
    """Yield one post or refusal for each record in the files, and in the folders to any depth.

    Then comes one for each photo or video that no record uses. Whatever else they hold is yielded
    as left out. `columns` is a user's own column map. Raises UserError at once if it or a path is
    wrong. With `only`, the folders' other files are not read, though their pictures are still
    found. A zip's pictures last until `zips` is closed, or without it until the last item.
    """
    for path in paths:
        if not (path.is_file() or path.is_dir()):
            raise UserError(say("file.missing", path=path))
    return _items(paths, OwnMaps(columns, earlier_maps, key_of), only, zips)


def _items(
    paths: Sequence[Path],
    maps: OwnMaps,
    only: Collection[Path] | None,
    given: UnpackedZips | None,
) -> Iterator[Item]:
    with UnpackedZips() if given is None else nullcontext(given) as zips:
        for item in _Import(paths, maps, only, zips).read():
            yield _printable(item, zips)


def _printable(item: Item, zips: UnpackedZips) -> Item:
    """A file's name need not be valid text. One from a zip is named by its place there."""
    file = clean_text(zips.as_packed(item.file))
    if isinstance(item, Unreadable):
        position, cause = clean_text(item.position), clean_text(zips.as_packed(item.cause))
        return replace(item, file=file, position=position, cause=cause)
    return item if file == item.file else replace(item, file=file)


class _Import:
    """One call's files. Sheets find their pictures in any of its folders and zips."""

    def __init__(
        self,
        paths: Sequence[Path],
        maps: OwnMaps,
        only: Collection[Path] | None,
        zips: UnpackedZips,
    ) -> None:
        self._only = None if only is None else set(only)
        self._maps, self._zips = maps, zips
        unique = {path.resolve(): path for path in paths}
        self._tree = FolderTree([path for path in unique.values() if path.is_dir()])
        self._has_folders = bool(self._tree.roots)
        self._index = PictureIndex(self._tree.walk)
        self._named_files = {real: path for real, path in unique.items() if not path.is_dir()}
        self._packed: set[Path] = set()
        self._used: set[Path] = set()
        self._named_by_rows: dict[Path, None] = {}
        self._has_rows = False

    def read(self) -> Iterator[Item]:
        yield from self._unpack()
        for item in self._read_files():
            yield self._noted(item) if isinstance(item, Post) else item
        for path in self._named_files.values():
            if _is_media(path.name) and path not in self._used:
                yield read_shot(path)
        for folder in self._tree.walk():
            yield from self._unused_media(folder)
        for shot in map(read_shot, self._named_by_rows):
            if isinstance(shot, Post):
                yield replace(shot, is_named_by_row=True)

    def _unpack(self) -> Iterator[Unreadable]:
        """Each zip becomes one more folder to read."""
        found = [(path, 1) for path in self._named_files.values()]
        for folder in self._tree.walk():
            found += [(folder.path / name, 1) for name in self._wanted(folder, folder.names)]
        for path, depth in found:
            if not is_packed_folder(path):
                continue
            self._packed.add(path)
            try:
                root = self._zips.unpack(path, depth)
            except RecordError as error:
                is_temporary = isinstance(error, NoRoomError)
                yield Unreadable(str(path), "", str(error), is_temporary=is_temporary)
                continue
            self._tree.roots = [*self._tree.roots, root]
            inside = list(root.rglob("*"))
            if self._only is not None:
                self._only.update(inside)
            found += [(file, depth + 1) for file in sorted(inside) if file.name[0] != "."]

    def _noted(self, post: Post) -> Post:
        """A row or a message takes from its photo what it lacks."""
        if post.row:
            self._has_rows = True
            post = self._with_videos_apart(post)
        self._used.update(post.files)
        source = SOURCES[post.source]
        if source.uses_camera_data or (post.row and not source.post_link):
            post, with_data = with_camera_data(post)
            self._named_by_rows |= dict.fromkeys(with_data if post.row else ())
        return post

    def _with_videos_apart(self, post: Post) -> Post:
        """A row names pictures and videos alike, and a video by its cover too."""
        videos = {ref.position: ref for ref in post.videos}
        for ref in post.pictures:
            if ref.path:
                folder = self._tree.folder(ref.path.parent)
                stem, number = folder.split_picture_name(ref.path.name)
                if name := folder.videos.get(stem, {}).get(number):
                    videos[ref.position] = PictureRef(ref.position, folder.path / name)
        pictures = (
            r for r in post.pictures if not r.path or suffix(r.path.name) in PICTURE_SUFFIXES
        )
        return replace(post, pictures=tuple(pictures), videos=tuple(videos.values()))

    def _read_files(self) -> Iterator[Item]:
        for path in self._named_files.values():
            if not (path in self._packed or _is_media(path.name)):
                yield from self._read_file(self._tree.folder(path.parent), path.name, is_named=True)
        refusals: list[Unreadable] = []
        for folder in self._tree.walk(refusals):
            yield from join_albums(self._read_folder(folder))
        yield from refusals

    def _read_folder(self, folder: Folder) -> Iterator[Item]:
        passed_over = self._tree.passed_over[folder.path]
        counts = Counter(passed_over[name] for name in self._wanted(folder, passed_over))
        for name in self._wanted(folder, folder.names):
            if kind := kind_without_posts(folder, name):
                counts[kind] += 1
            elif not (_is_media(name) or folder.path / name in self._packed):
                for item in self._read_file(folder, name, is_named=False):
                    if isinstance(item, LeftOut) and item.kind == say("left_out.side_files"):
                        counts[item.kind] += 1
                    else:
                        yield item
        yield from (LeftOut(str(folder.path), "", kind, count) for kind, count in counts.items())

    def _wanted(self, folder: Folder, names: Collection[str]) -> list[str]:
        """Those of a folder's files that this import reads, and was not given by name."""
        if self._only is not None:
            names = [name for name in names if folder.path / name in self._only]
        place = folder.path.resolve()
        return [name for name in names if place / name not in self._named_files]

    def _unused_media(self, folder: Folder) -> Iterator[Item]:
        """A picture or a video that no record uses is the user's own, unless it was downloaded."""
        # With a sheet, pictures without their JSON are expected.
        interrupted = set() if self._has_rows else _first_pictures_without_json(folder)
        counts: Counter[str] = Counter()
        for name in self._wanted(folder, folder.picture_names + folder.video_names):
            if (path := folder.path / name) in self._used:
                continue
            if name in interrupted:
                yield Unreadable(str(path), "", say("file.no_json"))
            elif STICKER_NAME.match(name):
                counts[say("left_out.stickers")] += 1
            elif is_download(folder, name) and not camera_data(path):
                is_video = suffix(name) in VIDEO_SUFFIXES
                counts[
                    say("left_out.unused_videos" if is_video else "left_out.unused_pictures")
                ] += 1
            else:
                yield read_shot(path)
        yield from (LeftOut(str(folder.path), "", kind, count) for kind, count in counts.items())

    def _read_file(self, folder: Folder, name: str, is_named: bool) -> Iterator[Item]:
        path = folder.path / name
        try:
            yield from self._read_by_content(folder, name, is_named)
        except (RecordError, TableError) as error:
            if is_named or suffix(name) in DATA_SUFFIXES:
                yield Unreadable(str(path), "", str(error))
            else:
                yield LeftOut(str(path), "", say("left_out.unknown_files"))
        except (OSError, UnicodeError) as error:
            yield Unreadable(str(path), "", say("file.cut_short", error=error))

    def _read_by_content(self, folder: Folder, name: str, is_named: bool) -> Iterator[Item]:
        with open_unpacked(folder.path / name) as file:
            head = file.read(_HEAD_BYTES)
            file.seek(0)
            if not head.strip(b"\xef\xbb\xbf \t\r\n") and len(head) < _HEAD_BYTES:
                raise RecordError(say("file.empty"))
            if read := _reader_of_a_source(name, head):
                yield from read(file, folder.path / name, folder.names)
            elif is_json(head) or suffix(name) in ("ndjson", "jsonl"):
                yield from read_json(file, folder, name, is_named)
            elif is_named or may_be_table(folder, name, head):
                # With no folder given, a sheet's pictures can only be in its own, or in a zip.
                is_alone = is_named and not self._has_folders
                near = PictureIndex(lambda: [folder, *self._tree.walk()])
                yield from read_tables(
                    file, folder.path / name, self._maps, near if is_alone else self._index
                )
            else:
                yield LeftOut(str(folder.path / name), "", say("left_out.unknown_files"))


def _is_media(name: str) -> bool:
    return suffix(name) in PICTURE_SUFFIXES or suffix(name) in VIDEO_SUFFIXES


def _reader_of_a_source(name: str, head: bytes) -> FileReader | None:
    return next(filter(None, (one.file_reader(name, head) for one in SOURCES.values())), None)


def _first_pictures_without_json(folder: Folder) -> set[str]:
    # Under a name of the user's own pattern, only its caption shows a picture to be a post's.
    captions = set(folder.names if folder.records else ())
    return {
        names[min(names)]
        for stem, names in folder.pictures.items()
        if stem not in folder.records
        and (DEFAULT_STEM.fullmatch(stem) or f"{stem}.txt" in captions)
    }
