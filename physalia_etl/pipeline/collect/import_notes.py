"""What a user should know of an import, beyond its counts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from physalia_etl.pipeline.collect.saving import ImportResult
from physalia_etl.post import ColumnsRead, LeftOut
from physalia_etl.store.db.database import Store
from physalia_etl.store.posts import posts
from physalia_etl.words.phrases import say, say_position

MAX_LISTED = 20
MAX_LEFT_OUT_LISTED = 3


def import_notes(result: ImportResult, *, with_columns: bool = False) -> Iterator[str]:
    for table in result.tables if with_columns else ():
        yield from _columns_read(table)
    yield from _left_out(result.left_out)
    if result.partial:
        yield say("import.partial", n=result.partial)
    if result.corrected:
        yield say("import.corrected", rows=_listed(result.corrected))
    if result.gone:
        yield say("import.gone", rows=_listed(result.gone))
    if result.like_erased:
        yield say("import.like_erased", rows=_listed(result.like_erased))


def disagreements(store: Store) -> Iterator[str]:
    """Ask once the posts are judged, since only then is it known which differences matter."""
    with store.engine.connect() as connection:
        disputed = posts.newly_disputed(connection)
    if disputed:
        yield say("import.disputed", posts=_listed(disputed))


def _columns_read(table: ColumnsRead) -> list[str]:
    place = ", ".join(filter(None, (Path(table.file).name, say_position(table.position))))
    lines = [say("import.read_as", place=place, title=table.format)]
    lines += [f"  {field}: {_listed(names)}" for field, names in table.columns.items()]
    if table.unused:
        lines.append(say("import.unused", columns=_listed(table.unused)))
    return lines


def _left_out(left_out: Sequence[LeftOut]) -> Iterator[str]:
    by_kind = defaultdict(list)
    for one in left_out:
        by_kind[one.kind].append(one)
    for kind, group in sorted(by_kind.items()):
        places = [
            ", ".join(filter(None, (Path(one.file).name, say_position(one.position))))
            for one in group
        ]
        count = sum(one.count for one in group)
        yield say(
            "import.left_out", kind=kind, n=count, places=_listed(places, MAX_LEFT_OUT_LISTED)
        )


def _listed(names: Sequence[str], most: int = MAX_LISTED) -> str:
    more = len(names) - most
    return "; ".join(names[:most]) + (say("import.more", n=more) if more > 0 else "")
