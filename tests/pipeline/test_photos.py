"""Pictures that crash their decoder, and photos that are lost after they were saved."""

import hashlib
import os
import signal
from dataclasses import replace
from pathlib import Path

import pytest

from physalia_etl.pipeline.collect.imports import import_paths
from physalia_etl.pipeline.collect.pictures import Fetched, fetch_pictures
from physalia_etl.pipeline.collect.saving import save_posts
from physalia_etl.pipeline.forget import Request, forget
from physalia_etl.pipeline.maintenance import prune
from physalia_etl.signals import STOP_SIGNALS
from physalia_etl.sources.files.reader import read_paths
from physalia_etl.store.pictures import decoding
from physalia_etl.store.privacy import retention
from scripts.sample import CASCAIS, UBATUBA, draw_picture, write_post
from tests.driving import command, outcomes, rows, snapshot
from tests.pipeline.collect.live.test_fetch import linked
from tests.pipeline.signals import noting_signal
from tests.pipeline.test_process import decide_all, judge
from tests.servers.loopback import sources  # noqa: F401
from tests.servers.media import picture


def files(store):
    return sorted(store.photos.root.glob("*/*"))


def test_any_number_of_pictures_that_crash_their_decoder_cost_one_run(store, tmp_path):
    for number in range(6):
        write_post(tmp_path / str(number), f"Post{number}", tag=CASCAIS)
    crashers = [next(tmp_path.glob(f"{number}/*.jpg")) for number in (1, 2, 5)]
    for file in crashers:
        file.write_bytes(file.read_bytes() + b"crash")
    next(tmp_path.glob("4/*.jpg")).write_bytes(b"<html>")
    site = Path(__file__).with_name("crashing")
    env = os.environ | {"PYTHONPATH": str(site), "PHYSALIA_BATCH_SIZE": "2"}
    command("run", tmp_path, status=-signal.SIGSEGV, env=env)
    for _ in range(2):
        command("run", tmp_path, env=env)
        faults = dict(rows(store, "SELECT file, cause FROM unreadable_record"))
        assert ["crashes its decoder" in faults.pop(str(file)) for file in crashers] == [True] * 3
        assert ["not a picture" in cause for cause in faults.values()] == [True]
    query = "SELECT count(*), count(sha256) FROM post LEFT JOIN post_picture ON id = post_id"
    assert rows(store, query) == [(6, 2)]


def test_a_fingerprint_is_the_same_in_either_process():
    assert decoding.decode_apart(picture(1)) == decoding.decode(picture(1))


def test_any_error_of_a_decoder_costs_only_its_picture(store, tmp_path, monkeypatch):
    write_post(tmp_path, "Post")
    monkeypatch.setattr("PIL.Image.open", lambda *_, **__: [][0])
    tally = import_paths(store, [tmp_path])
    assert (tally.new, len(tally.bad_pictures)) == (1, 1)
    assert list(store.photos.root.iterdir()) == []


def test_an_original_whose_photo_is_lost_at_once_still_marks_its_repost(store, tmp_path):
    original = draw_picture(1)
    write_post(tmp_path / "a", "Original", None, "2024-01-01", CASCAIS, [original])
    write_post(tmp_path / "b", "Copy", None, "2024-02-01", UBATUBA, [original.resize((500, 500))])
    import_paths(store, [tmp_path / "a"])
    (file,) = files(store)
    file.unlink()
    assert judge(store, tmp_path / "b") == {
        "Copy": "duplicate repost",
        "Original": "rejected foreign",
    }


def test_an_original_that_waits_for_its_details_already_marks_its_repost(store, tmp_path):
    write_post(tmp_path / "a", "Copy", None, "2024-02-01", UBATUBA, [draw_picture(1, 500)])
    write_post(tmp_path / "b", "Listed", None, "2024-01-01", None, [draw_picture(1)])
    assert judge(store, tmp_path / "a") == {"Copy": "accepted criteria_met"}
    (listed,) = read_paths([tmp_path / "b"])
    save_posts(store, [replace(listed, lacks_details=True)], keep_links=False)
    assert decide_all(store) == {"Copy": "duplicate repost", "Listed": "pending collect"}


def test_importing_again_mends_a_damaged_photo_and_decodes_nothing(store, tmp_path, monkeypatch):
    write_post(tmp_path, "Post")
    import_paths(store, [tmp_path])
    (file,) = files(store)
    whole, before = file.read_bytes(), snapshot(store)
    file.write_bytes(bytes(len(whole)))
    (store.photos.root / f"decoding-{file.name}").touch()
    monkeypatch.setattr(decoding, "decode_apart", None)
    assert import_paths(store, [tmp_path]).bad_pictures == []
    assert (file.read_bytes(), snapshot(store)) == (whole, before)
    assert list(store.photos.root.iterdir()) == [file.parent]


@pytest.mark.parametrize("copy", ["JPEG", "WEBP"])
@pytest.mark.parametrize("notice", ["queued", "weekly", "imported"])
def test_a_lost_download_comes_back_in_whatever_bytes_its_link_gives(
    store,
    sources,  # noqa: F811
    notice,
    copy,
):
    link = sources.media.link("a", picture(1))
    linked(store, link)
    fetch_pictures(store)
    decide_all(store)
    rows(store, "UPDATE post_picture SET is_original_erased = true")
    files(store)[0].write_bytes(b"cut")
    sources.media.link("a", picture(1, copy))
    if notice == "queued":
        rows(store, "INSERT INTO work SELECT 'score', id FROM post ON CONFLICT DO NOTHING")
    else:
        rows(store, "DELETE FROM work")
        assert fetch_pictures(store) == Fetched()
    if notice == "weekly":
        prune(store)
    if notice == "imported":
        rows(store, "UPDATE post_picture SET url = NULL")
        linked(store, link)
    assert [fetch_pictures(store) for _ in range(2)] == [Fetched(saved=1), Fetched()]
    (file,) = files(store)
    assert file.read_bytes() == picture(1, copy)
    query = "SELECT sha256, is_original_erased FROM picture LEFT JOIN post_picture USING (sha256)"
    assert rows(store, query) == [(file.name, True)]


def test_a_lost_downloads_dead_link_is_asked_once(store, sources):  # noqa: F811
    linked(store, sources.media.link("a"))
    fetch_pictures(store)
    files(store)[0].unlink()
    sources.media.files.clear()
    assert [fetch_pictures(store) for _ in range(2)] == [Fetched(expired=1), Fetched()]


def test_an_old_decoding_file_slows_only_its_own_picture(store, monkeypatch):
    apart = []
    monkeypatch.setattr(decoding, "decode_apart", apart.append)
    store.photos.root.mkdir(exist_ok=True)
    file = store.photos.root / f"decoding-{hashlib.sha256(picture(1)).hexdigest()}"
    file.touch()
    store.photos.save(picture(2))
    os.utime(file, (0, 0))
    store.photos.save(picture(3)), store.photos.save(picture(1))
    assert apart == [picture(2), picture(1)]


@pytest.mark.parametrize("number", STOP_SIGNALS)
def test_a_closed_terminal_blames_no_picture(store, monkeypatch, number):
    monkeypatch.setattr(decoding, "decode", lambda *_, **__: signal.raise_signal(number))
    with noting_signal(number) as received, pytest.raises(KeyboardInterrupt):
        store.photos.save(picture(1))
    assert (list(store.photos.root.iterdir()), received) == ([], [number])


def test_a_decoder_that_was_killed_while_idle_costs_no_picture():
    decoding.decode_apart(picture(1))
    child = decoding._process.child
    child.kill(), child.wait()
    assert decoding.decode_apart(picture(1)) == decoding.decode(picture(1))


@pytest.mark.parametrize("removal", ["forget", "prune"])
def test_no_link_or_waiting_fingerprint_outlives_its_picture(store, sources, removal):  # noqa: F811
    linked(store, sources.media.link("a"))
    fetch_pictures(store)
    # An import that meets a picture while the filter takes it in leaves such a row.
    rows(store, "CREATE TABLE waiting AS TABLE new_fingerprint")
    decide_all(store)
    rows(store, "INSERT INTO new_fingerprint TABLE waiting; DROP TABLE waiting; ANALYZE")
    if removal == "forget":
        forget(store, Request(list(outcomes(store))))
    else:
        rows(store, "UPDATE decision SET (outcome, reason) = ('rejected', 'media')")
        rows(store, "DELETE FROM work")
        with store.engine.begin() as connection:
            retention.prune(connection, days=0)
    query = """SELECT sha256 FROM new_fingerprint UNION SELECT url FROM post_picture WHERE url > ''
        UNION SELECT attname FROM pg_stats WHERE (tablename, attname) = ('post_picture', 'url')"""
    assert rows(store, query) == []
