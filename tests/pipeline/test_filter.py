"""Each file's original, as posts come, change and go."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from physalia_etl.duplicates.reposts import originals
from physalia_etl.duplicates.reposts.comparison import is_repost
from physalia_etl.duplicates.reposts.fingerprints import take_fingerprint
from physalia_etl.outcome import Stage
from physalia_etl.pipeline.collect.imports import import_paths
from physalia_etl.pipeline.enrich import enrich
from physalia_etl.pipeline.filter import Matcher, filter_posts
from physalia_etl.pipeline.forget import Request, forget
from physalia_etl.pipeline.load import load
from physalia_etl.store import queue
from physalia_etl.store.duplicates import related_posts
from physalia_etl.store.posts import posts
from scripts.sample import UBATUBA, write_post
from tests.driving import outcomes, rows
from tests.duplicates import copies

NAMES = ["Left", "Right", "Collage", "Same", "Crop", "Screen"]
UNUSED = "DELETE FROM picture WHERE sha256 NOT IN (SELECT sha256 FROM post_picture)"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One post a day, in the order of `NAMES`. The last three are copies of `Left`."""
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("copies")
    left, right = copies.scene(rng), copies.scene(rng)
    collage = Image.fromarray(np.hstack([left, right]))
    pictures = left, right, collage, left, copies.cropped(left, rng), copies.screenshot(left, rng)
    for day, (name, picture) in enumerate(zip(NAMES, pictures, strict=True), start=1):
        write_post(folder / name, name, None, f"2024-01-{day:02}", UBATUBA, [picture])
    return folder


@pytest.fixture(scope="module")
def matches(folder):
    taken = {name: take_fingerprint(next((folder / name).glob("*.jpg"))) for name in NAMES}
    return {pair for pair in permutations(NAMES, 2) if is_repost(*map(taken.get, pair))}


def run(store, *folders):
    if folders:
        import_paths(store, folders)
    enrich(store), filter_posts(store)
    rows(store, "DELETE FROM work WHERE stage = 'score'")
    load(store)


def first_shown_in(store):
    """Each repost with its original. The outcomes must agree."""
    names = dict(rows(store, "SELECT id, source_id FROM post"))
    with store.engine.connect() as connection:
        found = {
            name: names[original]
            for post_id, name in names.items()
            for original in related_posts.originals(connection, post_id)
        }
    assert reposts(store) == set(found)
    return found


def reposts(store):
    return {name for name, outcome in outcomes(store).items() if outcome == "duplicate repost"}


def change(store, name, statement, **values):
    with store.engine.begin() as connection:
        post_ids = posts.find(connection, name)
        others = related_posts.neighbours(connection, post_ids) if "DELETE" in statement else ()
        queue.enqueue(connection, Stage.FILTER, [*post_ids, *others])
    rows(store, statement, id=post_ids[0], **values)


def test_a_collage_repeats_two_photos_without_joining_them(store, folder, matches):
    assert {("Left", "Collage"), ("Right", "Collage")} <= matches
    run(store, folder)
    assert first_shown_in(store) == dict.fromkeys(NAMES[2:], "Left")


@settings(max_examples=10)
@given(
    order=st.permutations(NAMES),
    cut=st.integers(0, 5),
    batch_size=st.sampled_from([1, 256]),
    changes=st.lists(
        st.tuples(st.sampled_from(NAMES), st.sampled_from(["post", "picture", -9, 9, None])),
        min_size=1,
        max_size=3,
        unique_by=lambda one: one[0],
    ),
)
def test_any_history_ends_as_comparing_every_pair_would(
    store, folder, matches, order, cut, batch_size, changes
):
    rows(store, "DELETE FROM post; DELETE FROM picture")
    store = replace(store, settings=store.settings.model_copy(update={"batch_size": batch_size}))
    for names in (order[:cut], order[cut:]):
        run(store, *(folder / name for name in names))
    for name, what in changes:
        if what == "post":
            change(store, name, f"DELETE FROM post WHERE id = :id; {UNUSED}")
        elif what == "picture":
            change(store, name, "DELETE FROM post_picture WHERE post_id = :id")
        else:
            moved = "UPDATE post SET posted_at = posted_at + :n * interval '1 day' WHERE id = :id"
            change(store, name, moved, n=what)
        run(store)
        query = "SELECT source_id FROM post JOIN post_picture ON post_id = id ORDER BY posted_at, 1"
        left = [name for (name,) in rows(store, query)]
        assert first_shown_in(store) == {
            later: earlier
            for position, later in enumerate(left)
            for earlier in reversed(left[:position])
            if (later, earlier) in matches
        }


def test_erasing_one_original_after_another_leaves_every_copy_a_duplicate(store, folder):
    run(store, *(folder / name for name in ("Left", "Same", "Crop", "Screen")))
    assert forget(store, Request(["Left"])).reposts == ["Crop", "Same", "Screen"]
    assert forget(store, Request(["Same"])).reposts == ["Crop", "Screen"]
    assert reposts(store) == {"Crop", "Screen"}


def test_each_of_many_copies_takes_one_row_and_one_comparison(store, tmp_path, monkeypatch):
    photo, compared = copies.scene(np.random.default_rng(1)), []
    monkeypatch.setattr(originals, "is_repost", lambda *two: compared.append(1) or is_repost(*two))
    for n in range(20):
        picture = copies.resized(photo, 300 + n)
        write_post(tmp_path / f"{n:02}", f"C{n}", None, f"2024-01-{28 - n:02}", UBATUBA, [picture])
    store = replace(store, settings=store.settings.model_copy(update={"batch_size": 3}))
    run(store, tmp_path)
    assert first_shown_in(store) == {f"C{n}": "C19" for n in range(19)}
    assert len(compared) == 19
    assert rows(store, "SELECT count(*) FROM picture_origin") == [(20,)]
    write_post(tmp_path / "late", "First", None, "2024-01-01", UBATUBA, [photo])
    run(store, tmp_path / "late")
    assert first_shown_in(store) == {f"C{n}": "First" for n in range(20)}
    assert len(compared) == 19 + 20


def test_a_matcher_outlives_a_rollback_and_sees_another_runs_pictures(store, folder):
    matcher = Matcher(store.photos)
    import_paths(store, [folder / "Left"])
    with store.engine.connect() as connection:
        matcher.match(connection, posts.find(connection, "Left"))
    run(store)
    import_paths(store, [folder / "Crop"])
    with store.engine.begin() as connection:
        (crop,) = posts.find(connection, "Crop")
        matcher.match(connection, [crop])
        assert related_posts.originals(connection, crop) == {*posts.find(connection, "Left")}


def test_a_picture_matches_without_its_file_or_without_its_fingerprint(store, folder):
    import_paths(store, [folder / "Left"])
    rows(store, "DELETE FROM new_fingerprint")
    run(store)
    ((sha256,),) = rows(store, "SELECT sha256 FROM picture")
    store.photos.path(sha256).unlink()
    run(store, folder / "Crop", folder / "Screen")
    assert first_shown_in(store) == {"Crop": "Left", "Screen": "Left"}
