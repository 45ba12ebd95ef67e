"""The pictures of a sheet's row, and the saved post that they belong to."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from physalia_etl.post import PictureRef, Post
from physalia_etl.sources.column_map import MappedRow
from physalia_etl.sources.fields import MAX_LINK_CHARS, MAX_PICTURES
from physalia_etl.sources.instaloader_folder import DEFAULT_STEM
from physalia_etl.sources.picture_index import Found, PictureIndex, split_names
from physalia_etl.tabular.cells import Cell, CellError, parse_text

_STEM_FORMAT = "%Y-%m-%d_%H-%M-%S_UTC"


@dataclass(slots=True)
class RowPictures:
    """What a row names: links, the files that were found, and the names that were not."""

    names: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    found: list[Found] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)

    def refs(self) -> tuple[PictureRef, ...]:
        numbers = [max(0, folder.split_picture_name(name)[1] - 1) for folder, name in self.found]
        stems = {folder.split_picture_name(name)[0] for folder, name in self.found}
        # Pictures of one album keep the places that the post's other copies give them.
        is_album = len(stems) == 1 and len(set(numbers)) == len(numbers)
        files = [
            PictureRef(number if is_album else at, found.path)
            for at, (number, found) in enumerate(zip(numbers, self.found, strict=True))
        ]
        start = max((file.position + 1 for file in files), default=0)
        return (*files, *(PictureRef(at, url=link) for at, link in enumerate(self.links, start)))

    def saved_at(self) -> datetime | None:
        """The posting time in the name that Instaloader gave the first picture."""
        stem = DEFAULT_STEM.search(self.found[0].name) if self.found else None
        try:
            return datetime.strptime(stem[0], _STEM_FORMAT).replace(tzinfo=UTC) if stem else None
        except ValueError:
            return None

    def saved_post(self) -> Post | None:
        """The post whose JSON lies beside the first picture. Raises RecordError."""
        if not self.found:
            return None
        folder, name = self.found[0]
        return folder.read_post(folder.split_picture_name(name)[0])


def row_pictures(row: MappedRow, index: PictureIndex) -> RowPictures:
    """Look up what the row's fullest choice of picture columns names."""
    choices = []
    for run in row.choices("pictures"):
        choices.append(pictures := RowPictures())
        for column in run:
            try:
                row.row.read(column, lambda cell: _add(cell, pictures, index))
            except CellError as error:
                row.faults.append(str(error))
    return max(choices, key=lambda one: len(one.names) + len(one.links), default=RowPictures())


def pictures_by_time(moment: datetime, index: PictureIndex) -> RowPictures:
    """Instaloader names a post's files by its time, which a row may give in place of names."""
    return RowPictures(found=index.find_post(moment.strftime(_STEM_FORMAT)))


def _add(cell: Cell, pictures: RowPictures, index: PictureIndex) -> None:
    text = parse_text(cell)
    names = split_names(text) if len(text) <= MAX_PICTURES * MAX_LINK_CHARS else None
    if names is None or len(names) > MAX_PICTURES:
        raise CellError(f"over {MAX_PICTURES} pictures, more than any album holds")
    for name in dict.fromkeys(names):
        if name.lower().startswith(("http://", "https://")):
            pictures.links.append(name)
            continue
        is_stem = DEFAULT_STEM.fullmatch(name.rpartition("/")[2])
        found = index.find_post(name) if is_stem else list(filter(None, [index.find(name)]))
        pictures.found += [one for one in found if one not in pictures.found]
        # The column may hold a count or a remark instead, which names nothing.
        if found or is_stem or "." in name[1:]:
            pictures.names.append(name)
            if not found and not name.lower().endswith((".mp4", ".mov")):
                pictures.missing.append(name)
