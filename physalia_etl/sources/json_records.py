"""Telling the JSON formats apart by their content, and reading their posts."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from physalia_etl.post import Post
from physalia_etl.sources.fields import Record, RecordError, part, text_of
from physalia_etl.sources.inaturalist_records import read_observation
from physalia_etl.sources.instagram_records import read_apify_item, read_record, shortcode_in_link

Reading = Callable[[], Post]

_MAX_PAGE_DEPTH = 20
_INSTAGRAM_KEYS = frozenset(
    {"taken_at", "taken_at_timestamp", "display_url", "display_uri", "image_versions2", "pk"}
    | {"edge_media_to_caption", "media_type", "__typename", "caption"}
)
_INATURALIST_KEYS = frozenset({"quality_grade", "observed_on", "place_guess", "observation_photos"})


def find_posts(value: object) -> list[Reading]:
    """One call for each post that a JSON value holds. The list is empty for any other JSON."""
    record = part(value)
    if "instaloader" in record:
        is_post = part(record, "instaloader").get("node_type") == "Post"
        return [partial(read_record, part(record, "node"), "instaloader")] if is_post else []
    if "source_platform" in record:
        return [partial(_read_capture, part(record, "data"), record, "zeeschuimer")]
    if "__import_meta" in record:
        return [partial(_read_capture, record, part(record, "__import_meta"), "4cat")]
    return list(_search(value, _MAX_PAGE_DEPTH))


def _search(value: object, depth: int) -> Iterator[Reading]:
    """Saved pages keep their posts under keys that change from year to year."""
    if isinstance(value, dict):
        if reading := _recognise(value):
            yield reading
            return
        value = list(value.values())
    if isinstance(value, list) and depth > 0:
        for item in value:
            yield from _search(item, depth - 1)


def _recognise(record: Record) -> Reading | None:
    if "shortCode" in record or (
        "ownerUsername" in record and shortcode_in_link(str(record.get("url")))
    ):
        return partial(read_apify_item, record)
    if ("shortcode" in record or "code" in record) and not _INSTAGRAM_KEYS.isdisjoint(record):
        return partial(read_record, record, "instagram")
    if "id" in record and not _INATURALIST_KEYS.isdisjoint(record):
        return partial(read_observation, record)
    return None


def _read_capture(record: Record, wrapper: Record, format: str) -> Post:
    platform = text_of(wrapper, "source_platform") or "instagram"
    if "instagram" not in platform.lower():
        raise RecordError(f"it was captured from {platform:.60}; export Instagram's items instead")
    post = read_record(record, format)
    # The wrapper tells of the researcher's browsing, which is no part of the post.
    return replace(post, raw={key: record[key] for key in record if key != "__import_meta"})
