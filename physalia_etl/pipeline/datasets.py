"""Taking a dataset out again, as if it had never come."""

from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection

from physalia_etl.pipeline.collect.deriving import derive_again
from physalia_etl.pipeline.collect.shots import move_shots, plan_shots
from physalia_etl.store.db.database import Store
from physalia_etl.store.evidence import answers
from physalia_etl.store.posts import datasets
from physalia_etl.store.privacy import erasure, unused_files
from physalia_etl.store.reports import occurrences


@dataclass(frozen=True, slots=True)
class Undoing:
    """`posts` go, with their `records` and reviewers' `answers`. `shared` ones lose only a copy.

    The files `in_inbox` are imported again when they change.
    """

    name: str
    posts: int
    records: int
    answers: int
    shared: int
    in_inbox: list[Path]


def preview_undo(store: Store, name: str) -> Undoing:
    with store.engine.connect() as connection:
        name = datasets.named(connection, name).name
        return _count(store, connection, name, datasets.posts_in(connection, name))


def undo(store: Store, name: str) -> Undoing:
    """The posts that this bears on are queued. Nothing is kept out of later imports."""
    with store.engine.begin() as connection:
        unused_files.lock_for_removal(connection)
        name = datasets.named(connection, name).name
        is_shared = datasets.posts_in(connection, name)
        found = _count(store, connection, name, is_shared)
        own = [post_id for post_id in is_shared if not is_shared[post_id]]
        datasets.remove(connection, name)
        answers.drop_merges_into(connection, own)
        erasure.delete_posts(connection, own)
        derive_again(connection, is_shared.keys() - set(own))
        move_shots(connection, plan_shots(connection).moves)
        unused_files.drop_features(connection)
        datasets.drop_empty(connection)
        unused_files.outdate_statistics(connection)
    unused_files.sweep_photos(store)
    return found


def _count(store: Store, connection: Connection, name: str, is_shared: dict[int, bool]) -> Undoing:
    own = [post_id for post_id in is_shared if not is_shared[post_id]]
    paths, inbox = map(Path, datasets.paths_of(connection, name)), store.settings.inbox.resolve()
    return Undoing(
        name,
        posts=len(own),
        records=len(occurrences.among(connection, own)),
        answers=answers.count_reviewers(connection, own),
        shared=len(is_shared) - len(own),
        in_inbox=[path for path in paths if path.is_relative_to(inbox) and _is_there(path)],
    )


def _is_there(path: Path) -> bool:
    """The path of a file in a zip goes through the zip's."""
    return path.exists() or any(above.is_file() for above in path.parents)
