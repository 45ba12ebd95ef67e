import pytest

from physalia_etl.pipeline.fetch import fetch_pictures
from physalia_etl.pipeline.inaturalist import collect_inaturalist
from physalia_etl.sources import inaturalist
from physalia_etl.store.effort import Status
from tests.driving import rows
from tests.live.setting import configured, stored
from tests.servers.loopback import next_night
from tests.servers.messages import TOO_MANY, Reply


@pytest.fixture
def enabled(store):
    return configured(store, "inaturalist", enabled=True)


def test_it_is_off_until_turned_on(store, sources):
    assert collect_inaturalist(store).status == Status.NOT_SET_UP
    assert sources.requests == []


def test_the_genus_in_brazil_is_kept_with_licences_and_obscured_accuracy(enabled, sources):
    api = sources.inaturalist
    api.observe(1, "Physalia megalista", obscured=True, public_positional_accuracy=29_000)
    api.observe(2, "Velella velella")
    api.observe(3, place_ids=[1])
    assert collect_inaturalist(enabled).status == Status.COMPLETE
    fetch_pictures(enabled)
    query = """SELECT scientific_name, post.licence, geotag->'accuracy_m', held.licence,
        held.attribution FROM post LEFT JOIN post_picture AS held ON post_id = id"""
    assert rows(enabled, query) == [
        ("Physalia megalista", "CC-BY", 29_000, "CC-BY-NC", "(c) an invented observer")
    ]
    assert not any("cookie" in request.headers for request in sources.requests)


def test_later_passes_read_only_changes_and_follow_a_corrected_identification(enabled, sources):
    for number in range(1, 206):
        sources.inaturalist.observe(number, days_ago=9)
    assert collect_inaturalist(enabled).tally.new == 205
    sources.inaturalist.observe(203, "Velella velella")
    sources.inaturalist.observe(300)
    tally = collect_inaturalist(enabled).tally
    assert (tally.new, tally.known) == (1, 1)
    query = """SELECT question::text FROM answer JOIN post ON post.id = post_id
        WHERE source_id = '203'"""
    assert rows(enabled, query) == [("reject",)]


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (TOO_MANY, Status.THROTTLED),
        (Reply(503), Status.FAILED),
        (Reply(200, b"<html>"), Status.CHANGED_REPLY),
        (Reply(200, {"total_results": 3, "results": []}), Status.CHANGED_REPLY),
        (Reply(200, {"total_results": 3, "results": [{"id": 1}]}), Status.CHANGED_REPLY),
    ],
)
def test_a_broken_pass_keeps_its_pages_and_is_made_up_for(
    enabled, sources, monkeypatch, reply, status
):
    monkeypatch.setattr(inaturalist, "PER_PAGE", 2)
    for number in range(1, 6):
        sources.inaturalist.observe(number, days_ago=9)
    sources.script("inaturalist", reply, after=2)
    assert collect_inaturalist(enabled).status == status
    assert stored(enabled) == ["1", "2"]
    next_night(enabled)
    assert collect_inaturalist(enabled).tally.new == 3


def test_no_observation_at_all_is_silence(enabled):
    assert collect_inaturalist(enabled).status == Status.SILENT


def test_each_request_is_preceded_by_a_pause(enabled, sources, monkeypatch):
    pauses = []
    monkeypatch.setattr(inaturalist.time, "sleep", pauses.append)
    collect_inaturalist(enabled)
    assert len(pauses) == len(sources.requests) == 2
