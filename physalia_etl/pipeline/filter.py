"""The filter stage: find reposts, and spare the classifier the posts that it cannot change."""

from collections.abc import Collection, Iterator
from functools import partial

from sqlalchemy import Connection

from physalia_etl.duplicates.reposts.candidates import KeyIndex
from physalia_etl.duplicates.reposts.fingerprints import take_fingerprint
from physalia_etl.duplicates.reposts.originals import ComparedPairs, OriginalSearch
from physalia_etl.outcome import Stage
from physalia_etl.pipeline.worker import Progress, drain, no_progress
from physalia_etl.store import queue
from physalia_etl.store.db.database import Store
from physalia_etl.store.duplicates import picture_matches, related_posts
from physalia_etl.store.evidence import cases
from physalia_etl.store.models import bundles
from physalia_etl.store.pictures.photos import PhotoFolder

_FILES_AT_ONCE = 256


def filter_posts(
    store: Store, progress: Progress = no_progress, only: Collection[int] | None = None
) -> int:
    matcher = Matcher(store.photos)

    def handle(connection: Connection, post_ids: list[int]) -> None:
        affected = {*post_ids, *matcher.match(connection, post_ids)}
        model_version = bundles.active(connection, store.settings).id
        found = cases.read(connection, affected)
        unscored = [case.post_id for case in found if case.lacks_score(model_version)]
        queue.enqueue(connection, Stage.SCORE, unscored)
        queue.enqueue(connection, Stage.LOAD, affected)

    return drain(store, Stage.FILTER, handle, progress, only)


class Matcher:
    """Keeps each file's original up to date. Only one transaction may use it at a time.

    The index in memory only names candidates, which are then read from the database. Numbers are
    never reused, so an entry left by a rollback or an erasure leads nowhere and does no harm.
    """

    def __init__(self, photos: PhotoFolder) -> None:
        self._photos = photos
        self._index = KeyIndex()
        self._last_number = 0
        self._compared: ComparedPairs = {}

    def match(self, connection: Connection, post_ids: Collection[int]) -> set[int]:
        """Find the originals of these posts' pictures. Returns the posts that this bears on."""
        affected: set[int] = set()
        files = set(related_posts.pictures_of(connection, post_ids))
        if changed := picture_matches.to_compare(connection, post_ids):
            self._index_fingerprints(connection, changed)
            originals: dict[str, str] = {}
            outdated = picture_matches.copies_of(connection, changed)
            for search, candidates in self._searches(connection, changed):
                originals |= {sha: search.original_of(sha, candidates[sha]) for sha in candidates}
                outdated |= search.outdated_by(candidates)
            for search, candidates in self._searches(connection, outdated - changed):
                originals |= {sha: search.original_of(sha, candidates[sha]) for sha in candidates}
            # A former original may lose the hint that its repost's place gave.
            affected |= related_posts.first_showing(connection, originals)
            affected |= related_posts.holding(connection, originals)
            picture_matches.save_originals(connection, originals, changed)
            files |= originals.keys()
        return affected | related_posts.first_showing(connection, files)

    def _index_fingerprints(self, connection: Connection, needed: Collection[str]) -> None:
        picture_matches.number_new_fingerprints(connection)
        for sha256 in picture_matches.without_fingerprint(connection, needed):
            fingerprint = take_fingerprint(self._photos.path(sha256))
            picture_matches.add_fingerprint(connection, sha256, fingerprint)
        for numbers, keys in picture_matches.keys_after(connection, self._last_number):
            self._index.add(numbers, keys)
            self._last_number = numbers[-1]

    def _searches(
        self, connection: Connection, hashes: Collection[str]
    ) -> Iterator[tuple[OriginalSearch, dict[str, list[int]]]]:
        """For a part of these files at a time: a search, and each posted file's candidates."""
        ordered, read = sorted(hashes), partial(picture_matches.fingerprint, connection)
        for start in range(0, len(ordered), _FILES_AT_ONCE):
            part = ordered[start : start + _FILES_AT_ONCE]
            keys = picture_matches.keys_of(connection, part)
            candidates = {sha: self._index.candidates(keys.get(sha, b"")) for sha in part}
            numbers = set().union(*candidates.values())
            files = picture_matches.posted_files(connection, part, numbers)
            search = OriginalSearch(files, read, self._compared)
            yield search, {sha: found for sha, found in candidates.items() if sha in search}
