"""Giving each of the user's own photos and videos its post.

Each file is a copy. It goes to the post that already has its bytes, or else to its album. So the
order in which photos, sheets and chats arrive makes no difference.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from sqlalchemy import Connection

from physalia_etl.copies.albums import Shot, group, posts_of
from physalia_etl.copies.merging import derive
from physalia_etl.outcome import Stage
from physalia_etl.pictures import UnreadablePictureError, open_preview
from physalia_etl.pipeline.collect.deriving import derive_again, rename_or_join
from physalia_etl.pipeline.collect.saving import PHOTO_THREADS, Arrival
from physalia_etl.post import Identity, Unreadable, shot_identity
from physalia_etl.store import queue
from physalia_etl.store.db.statements import lock
from physalia_etl.store.posts import copies, posts, shots
from physalia_etl.store.posts.copies import Key
from physalia_etl.store.posts.shots import StoredShot
from physalia_etl.store.privacy import erasure


@dataclass
class ShotPlan:
    """`moves` are the stored copies that now belong to another post. `erased` counts albums."""

    arrivals: list[Arrival] = field(default_factory=list)
    moves: dict[Key, Identity] = field(default_factory=dict)
    erased: int = 0


def plan_shots(connection: Connection | None, arrivals: Sequence[Arrival] = ()) -> ShotPlan:
    """It only reads. Without a connection, nothing is taken to be stored."""
    planner = _Planner(connection, arrivals)
    albums = [(album, posts_of(album)) for album in group(planner.shots())]
    if connection and arrivals:
        identities = {identity for _, found in albums for identity in found.values()}
        planner.last_positions |= shots.last_positions(connection, identities)
    for album, identities_by_file in albums:
        planner.add(album, identities_by_file)
    return planner.plan


def damaged_photos(arrivals: Sequence[Arrival]) -> list[Unreadable]:
    """Those that saving would refuse. Videos are not opened."""

    def fault(path: Path) -> Unreadable | None:
        try:
            open_preview(path)
        except UnreadablePictureError as error:
            return Unreadable(str(path), "", str(error))
        return None

    paths = [ref.path for one in arrivals for ref in one.post.pictures if ref.path]
    with ThreadPoolExecutor(PHOTO_THREADS) as pool:
        return list(filter(None, pool.map(fault, paths)))


def move_shots(connection: Connection, moves: Mapping[Key, Identity]) -> set[int]:
    """Returns the posts that changed. One that is left with nothing hands on its answers."""
    lock(connection, "collect")
    by_post: dict[int, dict[Identity, list[Key]]] = defaultdict(lambda: defaultdict(list))
    for key, identity in moves.items():
        by_post[key.post_id][identity].append(key)
    changed: set[int] = set()
    for post_id, targets in by_post.items():
        for identity, keys in targets.items():
            held = copies.read(connection, [post_id])[post_id]
            leaving = [one for one in held if Key(post_id, one.origin, one.slot) in keys]
            if leaving and len(leaving) == len(held):
                changed.add(rename_or_join(connection, post_id, identity))
            elif leaving:
                ids = posts.ids_of(connection, [identity]) or posts.write(
                    connection, {identity: derive(copies.for_deriving(leaving))}
                )
                shots.move(connection, keys, ids[identity])
                changed |= {post_id, ids[identity]}
    changed = set(posts.identities_of(connection, changed))
    derive_again(connection, changed)
    queue.enqueue(connection, Stage.ENRICH, changed)
    return changed


class _Planner:
    def __init__(self, connection: Connection | None, arrivals: Sequence[Arrival]) -> None:
        self.plan = ShotPlan()
        self.last_positions: dict[Identity, int] = {}
        self._new: dict[str, list[Arrival]] = defaultdict(list)
        self._stored: dict[str, list[StoredShot]] = defaultdict(list)
        self._holders: dict[str, tuple[Identity, int]] = {}
        self._erased: set[str] = set()
        for arrival in arrivals:
            self._new[arrival.slot].append(arrival)
        if connection:
            for stored in shots.read_all(connection):
                self._stored[stored.key.slot].append(stored)
            self._holders = shots.holders(connection, {*self._new, *self._stored})
            is_erased = erasure.erased_among(connection, [one.post for one in arrivals])
            self._erased = {one.slot for one, out in zip(arrivals, is_erased, strict=True) if out}
        self._positions = {sha256: position for sha256, (_, position) in self._holders.items()}

    def shots(self) -> Iterable[Shot]:
        for sha256 in {*self._new, *self._stored}:
            stored, holder = self._stored.get(sha256, []), self._holders.get(sha256)
            content = stored[0].content if stored else self._new[sha256][0].post.content
            names_its_post = any(one.identity == shot_identity(sha256) for one in stored)
            yield Shot(
                sha256, content.posted_at, content.geotag, holder and holder[0], names_its_post
            )

    def add(self, album: Sequence[Shot], identities: Mapping[str, Identity]) -> None:
        stored = [one for shot in album for one in self._stored.get(shot.sha256, ())]
        new = [one for shot in album for one in self._new.get(shot.sha256, ())]
        self.plan.moves |= {
            one.key: identities[one.key.slot]
            for one in stored
            if one.identity != identities[one.key.slot]
        }
        named = {one.slot for one in new if one.post.is_named_by_row}
        # A row's own files are stored as shots only to tie the rest of their album to it.
        if not stored and named == identities.keys():
            return
        if not self._erased.isdisjoint(identities):
            self.plan.erased += not named
        elif named <= self._holders.keys():
            for at, arrival in enumerate(new):
                is_counted = not (at or named)
                self.plan.arrivals.append(self._in_post(arrival, identities, is_counted))

    def _in_post(
        self, arrival: Arrival, identities: Mapping[str, Identity], is_counted: bool
    ) -> Arrival:
        source, source_id = identity = identities[arrival.slot]
        position = self._position(arrival.slot, identity)
        # Retention removed the file of a pruned shot, and a second import does not bring it back.
        is_kept = not any(one.is_pruned for one in self._stored.get(arrival.slot, ()))
        pictures, videos = (
            tuple(replace(ref, position=position) for ref in refs if is_kept)
            for refs in (arrival.post.pictures, arrival.post.videos)
        )
        post = replace(
            arrival.post, source=source, source_id=source_id, pictures=pictures, videos=videos
        )
        post = post if is_kept else replace(post, raw={})
        return replace(arrival, post=post, is_counted=is_counted)

    def _position(self, sha256: str, identity: Identity) -> int:
        for stored in self._stored.get(sha256, ()):
            if stored.position is not None:
                return stored.position
        if sha256 not in self._positions:
            self.last_positions[identity] = self.last_positions.get(identity, -1) + 1
            self._positions[sha256] = self.last_positions[identity]
        return self._positions[sha256]
