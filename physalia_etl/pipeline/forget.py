"""Erasing a post or an author on request, and naming what still holds traces of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import Connection

from physalia_etl.backup.create import known_backups, remove_abandoned
from physalia_etl.errors import UserError
from physalia_etl.pipeline.filter import filter_posts
from physalia_etl.pipeline.load import load
from physalia_etl.pipeline.worker import past_deadlocks
from physalia_etl.post import Post
from physalia_etl.settings import Settings
from physalia_etl.sources.files.reader import read_paths
from physalia_etl.sources.registry import INSTAGRAM, SHEET, SOURCES, Source
from physalia_etl.store.db import safety_dumps
from physalia_etl.store.db.backup_file import blocklist_file, write_blocklist
from physalia_etl.store.db.database import Store
from physalia_etl.store.models import bundles, reference
from physalia_etl.store.posts import column_maps, posts
from physalia_etl.store.privacy import erasure, unused_files
from physalia_etl.store.privacy.erasure import Target
from physalia_etl.store.privacy.hashing import Hasher


@dataclass(frozen=True, slots=True)
class Request:
    """Posts by shortcode, link or occurrence id, and authors by name, id, handle or profile link.

    With `with_author`, the posts' authors are erased too.
    """

    posts: Sequence[str] = ()
    authors: Sequence[str] = ()
    source: str = INSTAGRAM.name
    with_author: bool = False


@dataclass(frozen=True, slots=True)
class Author:
    """`source` is where the account is, if the name is that of an account."""

    name: str
    source: Source

    @property
    def may_be_account(self) -> bool:
        return bool(self.source.profile_link and re.fullmatch(r"[\w.-]+", self.name, re.ASCII))


@dataclass(frozen=True, slots=True)
class Traces:
    """What erasing does not reach. `unnamed` counts the posts whose author's handle is unknown."""

    bundles: list[Path]
    backups: list[Path]
    inbox: list[Path]
    mentions: list[str]
    unnamed: int


@dataclass(frozen=True, slots=True)
class Erasure:
    """`reposts` are the other posts that show the targets' pictures.

    `page` is the evaluation page, if that goes too.

    `untold` are the backups, moved or read-only, beside which the erasure could not be noted.
    """

    targets: list[Target]
    authors: list[Author]
    reposts: list[str]
    traces: Traces
    page: Path | None
    untold: list[Path] = field(default_factory=list)


def preview(store: Store, request: Request) -> Erasure:
    with store.engine.connect() as connection:
        targets, authors = _choose(connection, request)
        traces = _traces(store.settings, connection, request, targets, authors)
        reposts = erasure.reposts(connection, targets)
    return Erasure(
        targets, _authors(request), reposts, traces, _evaluation_page(store.settings, targets)
    )


def forget(store: Store, request: Request) -> Erasure:
    with store.engine.begin() as connection:
        unused_files.lock_for_removal(connection)
        targets, authors = _choose(connection, request)
        remove_abandoned(store.settings)
        reposts = erasure.reposts(connection, targets)
        neighbours = erasure.erase(connection, targets)
        erasure.add_to_blocklist(connection, authors)
        erasure.drop_notes(connection, [a.name for a in _authors(request) if len(a.name) > 2])
        unused_files.outdate_statistics(connection)
    if page := _evaluation_page(store.settings, targets):
        page.unlink(missing_ok=True)
    with store.engine.connect() as connection:
        untold = _tell_backups(connection, store.settings)
        traces = _traces(store.settings, connection, request, targets, authors)
    filter_posts(store, only=neighbours)
    load(store, only=neighbours)
    past_deadlocks(lambda: unused_files.sweep_photos(store))
    with store.engine.connect() as connection:
        reference.drop_erased(connection, store.settings)
    return Erasure(targets, _authors(request), reposts, traces, page, untold)


def _evaluation_page(settings: Settings, targets: Sequence[Target]) -> Path | None:
    page = settings.evaluation_page
    return page if targets and page.exists() else None


def _authors(request: Request) -> list[Author]:
    if not (source := SOURCES.get(request.source.strip().lower())):
        raise UserError(f"There is no source {request.source!r}. Choose from {', '.join(SOURCES)}.")
    return [_author_in(name, source) for name in request.authors]


def _author_in(written: str, source: Source) -> Author:
    """A link to a profile says itself at which source that is."""
    for linked in SOURCES.values():
        pattern = rf"(?:{linked.profile_link})([\w.-]+)"
        if linked.profile_link and (link := re.search(pattern, written, re.IGNORECASE)):
            return Author(link[1], linked)
    if "/" in written.rstrip("/"):
        raise UserError(
            f"{written} is not a link to a profile. For the author of a post, give its link "
            "without --author, and add --with-author."
        )
    name = "".join(filter(str.isprintable, " ".join(written.split())))
    return Author(name.strip().rstrip("/").removeprefix("@"), source)


def _choose(connection: Connection, request: Request) -> tuple[list[Target], set[str]]:
    """The posts to erase, and the hashes of the people to keep out."""
    authors = _authors(request)
    names = [author.name for author in authors]
    if not all(names) or not (request.posts or names):
        raise UserError("Give a post's shortcode, or --author and a name, a handle or an id.")
    hasher = Hasher.of(connection)
    post_ids = {post_id for name in request.posts for post_id in _find(connection, hasher, name)}
    # A table's row without a link does not say where it was posted.
    accounts = {str(hasher.author(s.name, a.name)) for a in authors for s in (a.source, SHEET)}
    if request.with_author:
        accounts |= set(map(_author_of, erasure.targets(connection, post_ids)))
    for account in accounts:
        if len(shortcodes := erasure.holders(connection, account)) > 1:
            raise UserError(
                f"Different accounts have had that handle: those of {', '.join(shortcodes)}. "
                "Nothing was erased. Give only the right one's post, with --with-author."
            )
    people = erasure.with_aliases(connection, accounts) | set(map(hasher.person, names))
    post_ids |= erasure.posts_by(connection, people) | erasure.rows_of_release_0_2(
        connection, names
    )
    return erasure.targets(connection, post_ids), people


def _author_of(target: Target) -> str:
    if not target.author:
        raise UserError(
            f"The author of {target.source_id} is not known. Leave out --with-author, "
            "and give the name or the handle with --author."
        )
    return target.author


def _find(connection: Connection, hasher: Hasher, name: str) -> Sequence[int]:
    """The one post of this name, or none if it is already erased."""
    try:
        found = posts.find(connection, name)
    except UserError:
        source_id = posts.source_id_in(name)
        if erasure.blocklist(connection) & {hasher.post(s, source_id) for s in SOURCES}:
            return []
        raise
    if len(found) > 1:
        raise UserError(
            f"Posts from two sources have the id {name}. Give the `occurrence_id` of the one to "
            "erase, from the table `post`."
        )
    return found


def _tell_backups(connection: Connection, settings: Settings) -> list[Path]:
    """Write the blocklist beside each backup, and return those where that failed."""
    blocklist, untold = erasure.blocklist(connection), []
    for path in known_backups(connection, settings):
        try:
            if path.exists():
                write_blocklist(path, blocklist)
                continue
        except (UserError, OSError):
            pass
        untold.append(blocklist_file(path))
    return untold


def _traces(
    settings: Settings,
    connection: Connection,
    request: Request,
    targets: Sequence[Target],
    authors: set[str],
) -> Traces:
    hasher = Hasher.of(connection)
    hashes = {hasher.post(target.source, target.source_id) for target in targets}
    backups = [
        path
        for path, made_at in known_backups(connection, settings).items()
        # A restore may have replaced posts that only its dump holds now.
        if safety_dumps.made_at(path) or any(target.imported_at <= made_at for target in targets)
    ]
    named = [author for author in _authors(request) if not author.name.isdigit()]
    mentions = erasure.mentioning(connection, [author.name for author in named])
    sources = {author.source.name for author in named if author.may_be_account}
    own = {target.source_id for target in targets}
    rows = {digest for target in targets for digest in target.rows}
    return Traces(
        bundles=_bundles_trained_on(settings, hashes),
        backups=backups,
        inbox=_inbox_files(settings, connection, hashes | authors | rows),
        mentions=[code for code in mentions if code not in own],
        unnamed=sum(erasure.count_without_handle(connection, source) for source in sources),
    )


def _bundles_trained_on(settings: Settings, hashes: set[str]) -> list[Path]:
    """A bundle that does not list its posts may hold any of them."""
    return [
        folder
        for folder in sorted(bundles.folders(settings) if hashes else ())
        if not (listed := bundles.hashes_in(folder, bundles.TRAINED_ON_FILE)) or listed & hashes
    ]


def _inbox_files(settings: Settings, connection: Connection, hashes: set[str]) -> list[Path]:
    files: set[Path] = set()
    hasher, maps = Hasher.of(connection), column_maps.read(connection)
    for post in read_paths([settings.inbox] if settings.inbox.is_dir() else [], earlier_maps=maps):
        if isinstance(post, Post) and (
            hashes & erasure.hashes_of(hasher, post)
            or (post.row and hasher.written(post.row.written) in hashes)
        ):
            files |= {Path(post.file), *post.files}
    # A post in a zip is named by the zip. Its unpacked pictures are gone by now.
    held = (next((one for one in (path, *path.parents) if one.is_file()), None) for path in files)
    return sorted(set(filter(None, held)))
